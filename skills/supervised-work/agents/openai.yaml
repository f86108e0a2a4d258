interface:
  display_name: "Supervised work"
  short_description: "Work through the tasks of the project's spec"
  default_prompt: "Use $supervised-work to start on the next task of the spec."
