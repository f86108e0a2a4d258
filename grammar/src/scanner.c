// The tokens that depend on where lines start. The scanner keeps no state.

#include <string.h>

#include "tree_sitter/parser.h"

// In the order of `externals` in `grammar.js`.
enum Token {
  SAME_LINE_PAREN,
  SAME_LINE_BRACE,
  STATEMENT_END,
  PARAMETER_END,
  CONDITION_START,
  CONDITION_END,
  PROSE,
  // No rule has it, so it is valid only during error recovery, when every token is.
  RECOVERING,
};

static void advance(TSLexer *lexer) { lexer->advance(lexer, false); }

static bool at_any(const TSLexer *lexer, const char *marks) {
  return lexer->lookahead > 0 && lexer->lookahead < 128 && strchr(marks, lexer->lookahead);
}

static bool eat(TSLexer *lexer, int32_t mark) {
  bool found = lexer->lookahead == mark;
  if (found) advance(lexer);
  return found;
}

static bool at_space(const TSLexer *lexer) { return at_any(lexer, " \t\r\n") || lexer->lookahead == 0xFEFF; }

static bool at_line_end(const TSLexer *lexer) { return at_any(lexer, "\r\n") || lexer->eof(lexer); }

static bool at_name_character(const TSLexer *lexer) {
  int32_t c = lexer->lookahead;
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || at_any(lexer, "_-");
}

// Returns whether a line ended.
static bool skip_space(TSLexer *lexer) {
  bool line_ended = false;
  while (at_space(lexer)) {
    line_ended |= at_line_end(lexer);
    lexer->advance(lexer, true);
  }
  return line_ended;
}

// Returns whether there were any.
static bool skip_comments(TSLexer *lexer) {
  bool found = false;
  while (eat(lexer, '/') && eat(lexer, '/')) {
    found = true;
    while (!at_line_end(lexer)) advance(lexer);
    while (at_space(lexer)) advance(lexer);
  }
  return found;
}

static bool at_continuation(TSLexer *lexer) {
  return eat(lexer, '!') ? lexer->lookahead == '=' : at_any(lexer, ".:?&|=<>");
}

// Whether a keyword follows that may start a statement on the line of the last.
static bool starts_statement(TSLexer *lexer) {
  static const char *const KEYWORDS[] = {"let", "perform", "match", "await", "post", "mock", "run", "assert"};
  // Longer than any of them, so that a word cut short matches none.
  char word[16] = {0};
  for (size_t length = 0; length < sizeof word - 1 && at_name_character(lexer); length++) {
    word[length] = (char)lexer->lookahead;
    advance(lexer);
  }
  for (size_t index = 0; index < sizeof KEYWORDS / sizeof *KEYWORDS; index++) {
    if (strcmp(word, KEYWORDS[index]) == 0) return true;
  }
  return false;
}

// From just after the opening quote.
static void skip_string(TSLexer *lexer) {
  while (!lexer->eof(lexer) && !eat(lexer, '"')) {
    eat(lexer, '\\');
    advance(lexer);
  }
}

// Prose runs to the end of its line, to a comment, or to a separator outside its own brackets.
static bool scan_prose(TSLexer *lexer) {
  unsigned depth = 0;
  bool found = false;
  while (!at_line_end(lexer) && (depth > 0 || !at_any(lexer, ",;}"))) {
    bool is_space = at_space(lexer);
    if (at_any(lexer, "([{")) depth++;
    if (at_any(lexer, ")]}") && depth > 0) depth--;
    if (eat(lexer, '"')) {
      skip_string(lexer);
    } else if (eat(lexer, '/')) {
      if (lexer->lookahead == '/') break;
    } else {
      advance(lexer);
    }
    if (!is_space) {
      lexer->mark_end(lexer);
      found = true;
    }
  }
  return found;
}

// A statement, a parameter without a type or a condition ends with its line, or at one of `marks`.
static bool scan_end(TSLexer *lexer, enum Token token, bool line_ended, const char *marks) {
  lexer->result_symbol = token;
  if (skip_comments(lexer) || line_ended || lexer->eof(lexer)) return !at_continuation(lexer);
  return at_any(lexer, marks) || (token == STATEMENT_END && starts_statement(lexer));
}

bool tree_sitter_brief_external_scanner_scan(void *payload, TSLexer *lexer, const bool *valid) {
  (void)payload;
  if (valid[RECOVERING]) return false;

  // The tokens that start and end things are empty, and stand right after the token before.
  lexer->mark_end(lexer);
  bool line_ended = skip_space(lexer);

  if (valid[PROSE]) {
    lexer->result_symbol = PROSE;
    return scan_prose(lexer);
  }
  if (valid[CONDITION_START]) {
    lexer->result_symbol = CONDITION_START;
    return !lexer->eof(lexer) && !at_any(lexer, ",;}/");
  }
  if (!line_ended && at_any(lexer, "({")) {
    lexer->result_symbol = lexer->lookahead == '(' ? SAME_LINE_PAREN : SAME_LINE_BRACE;
    advance(lexer);
    lexer->mark_end(lexer);
    return valid[lexer->result_symbol];
  }
  if (valid[STATEMENT_END]) return scan_end(lexer, STATEMENT_END, line_ended, ";}@");
  if (valid[PARAMETER_END]) return scan_end(lexer, PARAMETER_END, line_ended, ",)");
  return valid[CONDITION_END] && scan_end(lexer, CONDITION_END, line_ended, ",;}");
}

void *tree_sitter_brief_external_scanner_create(void) { return NULL; }

void tree_sitter_brief_external_scanner_destroy(void *payload) { (void)payload; }

unsigned tree_sitter_brief_external_scanner_serialize(void *payload, char *buffer) {
  (void)payload;
  (void)buffer;
  return 0;
}

void tree_sitter_brief_external_scanner_deserialize(void *payload, const char *buffer, unsigned length) {
  (void)payload;
  (void)buffer;
  (void)length;
}
