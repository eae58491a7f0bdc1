use std::process::Command;

use crate::run::weft;

/// What bash offers for the last of these words.
fn offered(words: &str) -> String {
    let ask = format!(
        r#"COMP_WORDS=({words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
        _weft weft "${{COMP_WORDS[COMP_CWORD]}}" "${{COMP_WORDS[COMP_CWORD - 1]}}"; echo -n "${{COMPREPLY[*]}}""#
    );
    let script = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&script, weft(&["completions", "bash"], "").out + &ask).unwrap();
    String::from_utf8(Command::new("bash").arg(script.path()).output().unwrap().stdout).unwrap()
}

#[test]
fn bash_completes_commands_options_and_values() {
    assert_eq!(offered("weft dec"), "decide decompile");
    assert_eq!(offered("weft compile --str"), "--strict");
    assert_eq!(offered("weft prompt --format e"), "express elemental");
    assert_eq!(offered("weft convert --wire 0.9"), "0.9.1 0.9");
    assert_eq!(offered("weft grammar --as l"), "lark");
    assert_eq!(offered("weft canvas snapshot --as p"), "png");
}
