//! 7xx: Outcome Briefs and checkpoints.

super::rules! {
    /// A block is never closed, or `brief validate` finds none of the kind that it was asked for.
    /// A block in a code block, a code span or a quote is only a mention.
    ///
    /// ```markdown
    /// <!-- briefspec:outcome:v1 -->
    /// …
    /// <!-- /briefspec -->
    /// ```
    NO_COMPLETE_BLOCK: Error "E701", "No complete block", "end the block with `<!-- /briefspec -->`";

    /// A block opens with `<!-- briefspec:outcome:v1 -->` or with
    /// `<!-- briefspec:checkpoint:v1 mode=M -->`, where M is `orient`, `teach` or `spoken`. Letter
    /// case matters and padding does not. With `brief validate --mode`, it must be that mode.
    BAD_OPENER: Error "E702", "Unknown kind or mode", "correct the opening marker";

    /// A closing marker has no block to close. The text above it is not checked.
    STRAY_CLOSER: Warning "W703", "Stray closing marker", "add the opening marker, or remove this one";

    /// A block lacks one of its fields, or misspells its label. Only a DONE may leave some out:
    /// Human action, Gaps, Next and Open.
    ///
    /// | Kind | Fields |
    /// |-|-|
    /// | outcome | Status, Outcome, Human action, Proof, Gaps, Next, Open |
    /// | orient | Headline, Current state, Completed, Decisions, Proof, Next, Open |
    /// | teach | Headline, Mental model, Why it matters, What changed, Example, Watch-outs, Next, Proof |
    /// | spoken | Headline, Script, Screen-only proof, Next |
    MISSING_FIELD: Error "E704", "Missing field", "add the missing fields";

    /// Each field comes once, in the order that E704 lists, so that a reader finds it in the same
    /// place every time.
    MISPLACED_FIELD: Error "E705", "Field repeated or out of order", "give each field once, in order";

    /// Only a title may stand between the opening marker and the first field. Other text there is
    /// in no field, so whatever reads the fields will miss it.
    TEXT_OUTSIDE_FIELDS: Warning "W706", "Text outside the fields", "move it into a field, or above the block";

    /// A field that must say something is blank, or says `None`, `N/A` or `Not applicable`. In a
    /// checkpoint only Completed, Decisions and Open may be empty. An Outcome Brief always needs
    /// Status, Outcome and Proof.
    EMPTY_FIELD: Error "E707", "Empty field", "fill it in";

    /// Status is one word, in any case: DONE, REVIEW, DECIDE, BLOCKED or FAILED. Remarks belong in
    /// Outcome. A word that is struck out or has a question mark is no status, nor is `❌ DONE`.
    UNKNOWN_STATUS: Error "E710", "Unknown status", "use DONE, REVIEW, DECIDE, BLOCKED or FAILED";

    /// The fields say something other than the status does.
    ///
    /// | Status | Must be filled in | Must be empty |
    /// |-|-|-|
    /// | DONE | | Human action, Gaps |
    /// | REVIEW | Human action | |
    /// | DECIDE | Human action, Open | |
    /// | BLOCKED | Human action, Gaps, Next | |
    /// | FAILED | Gaps, Next | |
    STATUS_CONTRADICTED: Error "E711", "Fields contradict the status", "fill it in, or change the status";

    /// DONE says that the writer saw the work succeed. It needs a proof tagged `[direct/pass]`, and
    /// none tagged `fail`, wherever the tag stands. An item with no tag counts as `[reported/info]`.
    UNPROVEN_DONE: Error "E712", "DONE without proof", "cite a check that you ran and that passed, or change the status";

    /// A DECIDE asks a person to choose, which is quicker when Open says what the writer recommends.
    /// The rule looks for a word that starts with "recommend", or for 建议 or 推荐.
    NO_RECOMMENDATION: Warning "W713", "Decision without a recommendation", "say which option you recommend";

    /// Proof holds five items at most, and Next and Open three each. A nested bullet is part of the
    /// item above, unless both have an evidence tag.
    TOO_MANY_ITEMS: Error "E720", "Too many items", "keep the items that matter most";

    /// A value is longer than its limit.
    ///
    /// | Value | Limit |
    /// |-|-|
    /// | Headline | 300 characters |
    /// | Current state, Mental model, Why it matters, Example | 1,200 characters |
    /// | Script | 240 words, and 2,400 characters |
    /// | A proof's description, without tag and locators | 240 characters |
    /// | A locator | 2,048 characters |
    ///
    /// Two Chinese or Japanese characters count as one word.
    TOO_LONG: Error "E721", "Value too long", "shorten it";

    /// Outcome is over 500 characters. It is the line that everyone reads, so it should say what is
    /// now true and no more.
    LONG_OUTCOME: Warning "W722", "Long outcome", "shorten it, and move the detail above the block";

    /// Script is read aloud, so it cannot hold a `|`, as a table does, or a code fence.
    UNSPEAKABLE_SCRIPT: Error "E723", "Script cannot be spoken", "say it in words, or move it to Screen-only proof";

    /// Script is under 80 words, which is about half a minute of speech and seldom enough for a
    /// listener to catch up. Two Chinese or Japanese characters count as one word.
    SHORT_SCRIPT: Warning "W724", "Short script", "say more about where things stand and what comes next";

    /// Each proof needs something that a reader can look at: code in backticks, a path, a link, a
    /// URL, `PR #12`, `issue 12` or a commit id.
    NO_LOCATOR: Error "E730", "Proof without a locator", "cite a command, a path, a URL, a pull request or a commit";

    /// A proof starts with a tag that says how the writer knows (`direct`, `derived` or `reported`)
    /// and what was found (`pass`, `fail` or `info`), as in `[direct/pass]`.
    BAD_TAG: Warning "W731", "Missing or unknown evidence tag", "start it with a tag, such as `[direct/pass]` or `[reported/info]`";

    /// A proof cites a file that the project does not have, or a line past the end of one. A path
    /// starts at the project's root or at the folder of the Markdown file.
    ///
    /// Commands, URLs, paths outside the project, a file name with neither folder nor line, and a
    /// file that the item says was deleted are left alone. `brief validate` judges form only, and
    /// never reports this.
    DANGLING_PROOF: Warning "W732", "Proof cites nothing", "correct the path or the line";
}
