//! What the suites `skillgen` and `doc` in `tests/run/` cannot spell.

use crate::Project;

const README: &str = "---\nname: other\n---\n## API\n\n```\n/// Ping\nfn ping(\n  a: Int,\n)\n  -> Int\n```\n\n\
    - `fn stop()` Stop it,\n  now\n\n| A | B |\n|-|-|\n| `fn go()` | Go |\n";

#[test]
fn an_interface_is_the_same_wherever_and_however_its_source_is_saved() {
    let written = |bytes: &[u8], folder: &str, argument: &str| {
        let project = Project::new(&[]);
        project.write("Net/README.md", bytes);
        assert_eq!(project.run_in(folder, &["skillgen", argument], "").status, 0);
        project.read("Net/Net.briefskill")
    };
    let plain = written(README.as_bytes(), "", "Net");
    assert_eq!((plain.matches("fn ").count(), plain.matches("///").count()), (3, 4));
    let marked = format!("\u{feff}{}", README.replace('\n', "\r\n"));
    let wide: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(written(marked.as_bytes(), "Net", "."), plain);
    assert_eq!(written(&wide, "Net", "README.md"), plain);
    assert_eq!(written(README.replace('\n', "\r").as_bytes(), "Net", "../Net/"), plain);
}

#[test]
fn steps_that_no_one_chart_can_hold_are_all_shown_in_order() {
    let steps: String = (0..1200).map(|n| format!("step S{n} {{ let _ = {n}; }}\n")).collect();
    let long: String = (0..4000).map(|n| format!("let _ = \"line {n}\";\n")).collect();
    let text = format!(
        "task T : TaskBrief {{ goal = \"x\"\n{steps}step Long {{\n{long}}}\nstep S1200 {{}} }}"
    );
    let page = Project::new(&[("t.brief", &text)]).run(&["doc"]).stdout;
    let charts = page.split("```mermaid").skip(1).map(|it| it.split("```").next().unwrap());
    let charts: Vec<&str> = charts.collect();
    assert!(charts.iter().all(|it| it.len() < 50_000 && it.matches("-->").count() < 500));
    let drawn = charts.iter().flat_map(|it| it.split("<b>S").skip(1));
    let drawn: Vec<usize> =
        drawn.map(|it| it.split('<').next().unwrap().parse().unwrap()).collect();
    assert_eq!(drawn, (0..=1200).collect::<Vec<_>>());
    assert!(
        page.contains("step Long {\n    let _ = \"line 0\"\n") && page.contains("\"line 3999\"")
    );
}
