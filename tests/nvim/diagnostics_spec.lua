local tests = {}

tests["a contract shows a diagnostic, in the right place after wide text"] = function(editor)
  local contract = editor.open("contracts/triage.brief")
  editor.replace('"#triage", issue.title', '"#triage", { a: "送信😀é", b: issue.titel }.a')
  editor.shows(contract, { "E218 titel" })
end

tests["an interface shows a diagnostic"] = function(editor)
  local interface = editor.open("skills/Chat.briefskill")
  editor.replace("Result<Unit>", "Reslut<Unit>")
  editor.shows(interface, { "E201 Reslut" })
end

tests["the spec shows a diagnostic"] = function(editor)
  local spec = editor.open(".project_wiki/PROJECT_SPEC.md")
  editor.replace("#CloseStale", "#Reopen")
  editor.shows(spec, { "E614 Reopen" })
end

tests["an Outcome Brief shows a diagnostic"] = function(editor)
  local handoff = editor.open("handoffs/task-001.md")
  editor.replace("REVIEW", "PARTIAL")
  editor.shows(handoff, { "E710 PARTIAL" })
end

tests["an unsaved edit to an interface clears a contract's diagnostic"] = function(editor)
  local contract = editor.open("contracts/triage.brief")
  editor.replace("issue.title", "issue.summary")
  editor.shows(contract, { "E218 summary" })
  editor.open("skills/Tracker.briefskill")
  editor.replace("title: String", "summary: String")
  editor.shows(contract, {})
  assert(vim.bo.modified, "the interface was saved")
end

return tests
