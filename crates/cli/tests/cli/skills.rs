use std::fs;

use crate::run::weft;

#[test]
fn skills_replace_only_what_weft_wrote_and_nobody_edited() {
    let folder = tempfile::tempdir().unwrap();
    let (core, basic) = (folder.path().join("a2ui-core/SKILL.md"), folder.path().join("a2ui-basic/SKILL.md"));
    let run = |more: &[&str]| weft(&[&["skills", folder.path().to_str().unwrap()], more].concat(), "");
    assert_eq!(run(&[]).out, format!("{}\n{}\n", core.display(), basic.display()));
    assert!(fs::read_to_string(&basic).unwrap().contains("Slider("));

    let notes = basic.with_file_name("notes.md");
    fs::write(&notes, "Mine").unwrap();
    assert_eq!(run(&["--only-components", "Text"]).code, 0);
    let pruned = fs::read_to_string(&basic).unwrap();
    assert!(pruned.starts_with("---\nname: a2ui-basic\ndescription: ") && !pruned.contains("Slider("));

    let edited = fs::read_to_string(&core).unwrap() + "Prefer cards.\n";
    fs::write(&core, &edited).unwrap();
    let refused = run(&[]);
    assert!(refused.code == 1 && refused.err.contains("a2ui-core"), "{}", refused.err);
    assert_eq!(
        [core, basic, notes].map(|path| fs::read_to_string(path).unwrap()),
        [edited, pruned, "Mine".into()]
    );
}
