//! One HTML file that needs nothing else: no script, and no request.

use crate::present::{Chart, Theme, escape};
use crate::words::visible;

/// Where a rule is broken, and the raw lines there if they were asked for.
type Example = (String, Vec<String>);

pub(crate) struct ReportSection {
    pub chart: Chart,
    pub is_hint: bool,
    /// Each way in which the rule is broken.
    pub faults: Vec<(String, Vec<Example>)>,
}

pub(crate) struct Report {
    pub title: String,
    pub summary: Vec<String>,
    pub sections: Vec<ReportSection>,
    pub suspects: Vec<String>,
}

const STYLE: &str = "body{font:16px/1.5 system-ui,sans-serif;color:#1b1f27;background:#fff;max-width:64rem;margin:2rem auto;padding:0 1rem;overflow-wrap:anywhere}\
section{border-top:1px solid #d9dde4;margin-top:2rem}h2{font-size:1.15rem;margin-bottom:0}p{margin:.25rem 0;color:#596273}\
figure{margin:1rem 0;overflow:auto;break-inside:avoid}pre,code{font:13px ui-monospace,monospace}pre{background:#f4f6f9;padding:.5rem;overflow:auto}\
h3{font-size:1rem;color:#7a4a00;margin-bottom:0}a{color:#1459d0}@media print{svg{max-width:100%;height:auto}}";

fn element(name: &str, text: &str) -> String {
    format!("<{name}>{}</{name}>\n", escape(&visible(text)))
}

impl ReportSection {
    fn to_html(&self, number: usize) -> String {
        let hint = if self.is_hint { ". A hint: it has few instances, or chance could explain it" } else { "" };
        let mut html = format!(
            "<section id=\"rule-{number}\">\n{}",
            element("h2", &format!("{number}. {}", self.chart.sentence()))
        );
        html += &element("p", &format!("{}{hint}.", self.chart.counts()));
        html += &format!(
            "<figure tabindex=\"0\">{}</figure>\n{}",
            self.chart.picture(Theme::Light),
            element("code", &self.chart.rule.to_string())
        );
        for (fault, examples) in &self.faults {
            html += &format!("{}<ul>\n", element("h3", fault));
            for (place, lines) in examples {
                let lines: Vec<String> = lines.iter().map(|line| escape(&visible(line)).into_owned()).collect();
                let raw = if lines.is_empty() {
                    String::new()
                } else {
                    format!("<pre tabindex=\"0\">{}</pre>", lines.join("\n"))
                };
                html += &format!("<li>{}{raw}</li>\n", escape(&visible(place)));
            }
            html += "</ul>\n";
        }
        html + "</section>\n"
    }
}

impl Report {
    pub fn to_html(&self) -> String {
        let all = |name: &str, texts: &[String]| texts.iter().map(|text| element(name, text)).collect::<String>();
        let link = |(section, number): (&ReportSection, usize)| {
            format!(
                "<li><a href=\"#rule-{number}\">{}</a> {}</li>\n",
                escape(&visible(&section.chart.sentence())),
                section.chart.counts()
            )
        };
        let contents: String = self.sections.iter().zip(1..).map(link).collect();
        let sections: String = self.sections.iter().zip(1..).map(|(section, number)| section.to_html(number)).collect();
        let suspects = if self.suspects.is_empty() {
            String::new()
        } else {
            format!("<section><h2>Suspects</h2><ol>\n{}</ol></section>\n", all("li", &self.suspects))
        };
        format!(
            "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
             <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n{}<style>{STYLE}</style>\n\
             <main>\n{}{}<ol>\n{contents}</ol>\n{sections}{suspects}</main>\n</html>\n",
            element("title", &self.title),
            element("h1", &self.title),
            all("p", &self.summary)
        )
    }
}
