//! Imports point one way.

use regex::bytes::RegexBuilder;

/// A folder may import from those in earlier groups, and not from its own group or later ones.
fn assert_layered(root: &str, layers: &[&[&str]], import: &str) {
    let layer_of = |name: &str| layers.iter().position(|layer| layer.contains(&name));
    let (import, mut seen) = (RegexBuilder::new(import).unicode(false).build().unwrap(), 0);
    for file in walkdir::WalkDir::new(root).into_iter().map(Result::unwrap).filter(|entry| entry.file_type().is_file())
    {
        let own =
            file.path().strip_prefix(root).unwrap().iter().next().unwrap().to_str().unwrap().split('.').next().unwrap();
        assert!(layer_of(own).is_some(), "{own} has no layer");
        for found in import.captures_iter(&std::fs::read(file.path()).unwrap()) {
            let other = str::from_utf8(&found[1]).unwrap();
            seen += 1;
            assert!(
                other == own || layer_of(other).is_none_or(|layer| Some(layer) < layer_of(own)),
                "{:?} imports {other}",
                file.path()
            );
        }
    }
    assert!(seen > 100);
}

#[test]
fn in_the_core() {
    let layers: &[&[&str]] = &[
        &["error", "limits", "words", "work"],
        &["macros"],
        &["log"],
        &["pattern"],
        &["read", "mine", "check", "present"],
        &["discover", "learn"],
        &["save"],
        &["workspace"],
        &["wasm", "cli", "lib"],
    ];
    assert_layered("src", layers, r"crate::(\w+)");
}

#[test]
fn in_the_page() {
    assert_layered(
        "www/src",
        &[&["engine", "styles"], &["state"], &["ui"], &["views"], &["main"]],
        r#"from "(?:\.\.?/)+(\w+)/"#,
    );
    for file in
        walkdir::WalkDir::new("www/src").into_iter().map(Result::unwrap).filter(|entry| entry.file_type().is_file())
    {
        assert!(
            file.path().starts_with("www/src/engine")
                || !std::fs::read_to_string(file.path()).unwrap().contains("pkg/tracelore"),
            "{:?}",
            file.path()
        );
    }
}
