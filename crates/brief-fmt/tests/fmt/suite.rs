//! Reads suites: `=== title` starts a case, and `--- name` a section of it.

pub(crate) struct Section<'a> {
    pub(crate) title: &'a str,
    pub(crate) name: &'a str,
    pub(crate) text: String,
}

pub(crate) fn all(folder: &str) -> Vec<String> {
    let paths = crate::repository(folder).read_dir().unwrap().map(|entry| entry.unwrap().path());
    let suites = paths.filter(|path| path.extension() == Some("txt".as_ref()));
    suites.map(|path| std::fs::read_to_string(path).unwrap()).collect()
}

pub(crate) fn sections(suite: &str) -> Vec<Section<'_>> {
    let mut sections = vec![Section { title: "", name: "", text: String::new() }];
    // The checker's suites mark diagnostics with lines of carets.
    for line in suite.split_inclusive('\n').filter(|line| !line.trim_start().starts_with('^')) {
        let last = sections.last_mut().unwrap();
        let (title, name) = match line.split_at_checked(4) {
            Some(("=== ", _)) => (line.trim(), ""),
            Some(("--- ", name)) => (last.title, name.trim()),
            _ => {
                last.text.push_str(line);
                continue;
            }
        };
        sections.push(Section { title, name, text: String::new() });
    }
    sections
}
