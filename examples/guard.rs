//! Learns the rules of one log and checks another against them: `cargo run --example guard`.

use tracelore::{Listing, Query, Workspace};

fn main() -> tracelore::Result<()> {
    let good = Workspace::from_text(&"open read close\nopen write close\n".repeat(50))?;
    let mut overview = good.search(&Query::default(), 1)?;
    overview.finish(|_| Ok(()))?;
    let rules = overview.rule_file(&Listing::default())?;

    let audit = Workspace::from_text("open read close\nopen write\n")?.check(&rules)?;
    for finding in &audit.findings {
        println!("line {}: {}", finding.line, finding.what);
    }
    Ok(())
}
