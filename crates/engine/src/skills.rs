//! Prompts as agent skills, in the `SKILL.md` convention: one for the format, and one for each catalog.

use serde_json::json;

use crate::{Catalog, Catalogs, Format, Prompt};

const CORE: &str = "a2ui-core";

/// Starts the line of front matter by which a file is known as Weft's, and as unedited.
const STAMP: &str = "  weft-checksum: ";

/// One skill. It belongs at `NAME/SKILL.md`.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct Skill {
    /// Lower-case letters, digits and hyphens.
    pub name: String,
    /// The whole file.
    pub text: String,
}

/// The core skill, then one for each catalog. The same input always gives the same bytes.
pub fn skills(catalogs: &Catalogs, format: Format) -> Vec<Skill> {
    of_prompt(&Prompt::new(catalogs, format), catalogs, format)
}

/// As [`skills`], with the examples of `prompt`.
pub(crate) fn of_prompt(prompt: &Prompt, catalogs: &Catalogs, format: Format) -> Vec<Skill> {
    let mut names = Vec::new();
    for catalog in catalogs.iter() {
        let plain = format!("a2ui-{}", slug(catalog));
        let numbered = (2..).map(|number| format!("{plain}-{number}"));
        let free =
            [plain.clone()].into_iter().chain(numbered).find(|name| name != CORE && !names.contains(name));
        names.extend(free);
    }
    let description = format!(
        "Answer with a live user interface (A2UI), written in the {format} format. Use when a form, card, \
         list or dashboard serves the user better than prose."
    );
    let body = format!(
        "# Writing interfaces\n\n{}\nThe components are listed in these skills; read one first: {}.\n\n{}",
        prompt.syntax(),
        names.join(", "),
        prompt.examples()
    );
    let mut skills = vec![skill(CORE.into(), &description, &body)];
    for (catalog, name) in catalogs.iter().zip(names) {
        let components: Vec<_> = catalog.components().map(|kind| kind.name.as_str()).collect();
        let description =
            format!("Components for A2UI interfaces. Use with {CORE} to show: {}", components.join(", "));
        let body = format!(
            "# Catalog {}\n\nThe skill {CORE} has the syntax.\n\n{}",
            catalog.id(),
            prompt.catalog(catalog)
        );
        skills.push(skill(name, &description, &body));
    }
    skills
}

/// Whether `text` is a file that [`skills`] gave, in any version, and that nobody has edited since.
pub fn is_unedited(text: &str) -> bool {
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    let Some((before, rest)) = text.split_once(&format!("\n{STAMP}")) else { return false };
    rest.split_once('\n').is_some_and(|(stamp, after)| stamp == checksum(before, after))
}

fn skill(name: String, description: &str, body: &str) -> Skill {
    // The convention allows 1,024 characters. A JSON string is a YAML string.
    let description = json!(description[..description.floor_char_boundary(1_000)]);
    let before = format!("---\nname: {name}\ndescription: {description}\nmetadata:");
    let after = format!("---\n\n{}\n", body.replace("\r\n", "\n").trim_end());
    Skill { name, text: format!("{before}\n{STAMP}{}\n{after}", checksum(&before, &after)) }
}

/// FNV-1a, which unlike the standard hashers is the same in every release.
fn checksum(before: &str, after: &str) -> String {
    let step = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
    format!("\"{:016x}\"", before.bytes().chain(after.bytes()).fold(0xcbf2_9ce4_8422_2325, step))
}

/// The last part of a catalog's id that says something: `basic` in `…/catalogs/basic/catalog.json`.
fn slug(catalog: &Catalog) -> String {
    let id = catalog.id().to_ascii_lowercase();
    let says_something = |word: &&str| {
        let version = word.trim_start_matches('v').bytes().all(|byte| byte.is_ascii_digit());
        !version && !matches!(*word, "catalog" | "catalogs" | "json")
    };
    let words = |part: &str| {
        part.split(|c: char| !c.is_ascii_alphanumeric()).filter(says_something).collect::<Vec<_>>().join("-")
    };
    let slug = id.rsplit(['/', ':']).map(words).find(|slug| !slug.is_empty()).unwrap_or("catalog".into());
    slug[..slug.len().min(50)].trim_end_matches('-').into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_safe_and_distinct_whatever_the_ids() {
        let own = ["https://a.test/basic/v2/catalog.json", "core", "../../Über Shop_catalog.json", "…"]
            .map(|id| Catalog::from_value(json!({"catalogId": id})).unwrap().into());
        let catalogs = Catalogs::new([Catalog::basic(), Catalog::extended()].into_iter().chain(own));
        let names: Vec<_> = skills(&catalogs, Format::Express).into_iter().map(|skill| skill.name).collect();
        let expected =
            "a2ui-core a2ui-basic a2ui-extended a2ui-basic-2 a2ui-core-2 a2ui-ber-shop a2ui-catalog";
        assert_eq!(names.join(" "), expected);
    }

    #[test]
    fn an_edit_is_noticed_and_a_change_of_line_endings_is_not() {
        for Skill { text, .. } in skills(&Catalogs::default(), Format::Express) {
            assert!(is_unedited(&text) && is_unedited(&text.replace('\n', "\r\n")));
            assert!(
                !is_unedited(&format!("{text}Prefer cards.\n"))
                    && !is_unedited(&text.replacen("name", "Name", 1))
            );
        }
    }
}
