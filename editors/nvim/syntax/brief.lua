-- Basic colours for when the parser is not built. Any keyword may also be a name, so this marks
-- only the words that lead a line or a call, and keeps no list of them.

if vim.b.current_syntax then
  return
end

vim.cmd([[
  syntax sync fromstart
  syntax match briefType /\<\u\k*/
  syntax match briefNumber /\<-\=\d\+\%(\.\d\+\%([eE][+-]\=\d\+\)\=\)\=\>/
  syntax match briefKeyword /^\s*\zs\l\+\ze \+[[:alpha:]_"{[@]/
  syntax match briefKeyword /\<perform\ze\s\+\k/
  syntax match briefAnnotation /@\k\+/
  syntax match briefEscape /\\["\\nt]/ contained
  syntax region briefString start=/"/ end=/"/ contains=briefEscape
  syntax match briefComment "//.*" contains=@Spell

  highlight default link briefType Type
  highlight default link briefNumber Number
  highlight default link briefKeyword Keyword
  highlight default link briefAnnotation PreProc
  highlight default link briefEscape SpecialChar
  highlight default link briefString String
  highlight default link briefComment Comment
]])

vim.b.current_syntax = "brief"
