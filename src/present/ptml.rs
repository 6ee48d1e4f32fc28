//! A process tree as PTML, which ProM and pm4py read.

use super::style::escape;
use crate::log::Log;
use crate::model::tree::Part;
use crate::words::visible;

#[derive(Default)]
struct Writer {
    nodes: Vec<String>,
    links: Vec<String>,
}

/// ProM takes nothing but a UUID for an id.
fn id(family: u8, number: usize) -> String {
    format!("0000000{family}-0000-4000-8000-{number:012x}")
}

impl Writer {
    fn node(&mut self, tag: &str, name: &str, parent: Option<usize>) -> Option<usize> {
        let own = self.nodes.len();
        self.nodes.push(format!(r#"<{tag} id="{}" name="{}"/>"#, id(1, own), escape(&visible(name))));
        let link = |parent| {
            format!(r#"<parentsNode id="{}" sourceId="{}" targetId="{}"/>"#, id(2, own), id(1, parent), id(1, own))
        };
        self.links.extend(parent.map(link));
        Some(own)
    }

    fn flow(&mut self, flow: &[Part], log: &Log, parent: Option<usize>) {
        let parent = match flow {
            [] => self.node("automaticTask", "", parent),
            [_] => parent,
            _ => self.node("sequence", "", parent),
        };
        for part in flow {
            // A loop has three children: its body, what comes between rounds, and what comes after.
            if let Part::Opt(rounds) = part
                && let [Part::Loop(body)] = &rounds[..]
            {
                let own = self.node("xorLoop", "", parent);
                [&[][..], body, &[]].into_iter().for_each(|child| self.flow(child, log, own));
                continue;
            }
            let (tag, name, silent) = match part {
                Part::Step(kind) => ("manualTask", log.name(*kind), 0),
                Part::Alt(_) => ("xor", "", 0),
                Part::Par(_) => ("and", "", 0),
                Part::Opt(_) => ("xor", "", 1),
                Part::Loop(_) => ("xorLoop", "", 2),
            };
            let own = self.node(tag, name, parent);
            part.branches().iter().for_each(|branch| self.flow(branch, log, own));
            (0..silent).for_each(|_| self.flow(&[], log, own));
        }
    }
}

/// The flow's symbols are the log's kinds.
pub(crate) fn ptml(flow: &[Part], log: &Log) -> String {
    let mut writer = Writer::default();
    writer.flow(flow, log, None);
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<ptml>\n  <processTree id=\"{}\" name=\"Tracelore\" root=\"{}\">\n    {}\n  </processTree>\n</ptml>\n",
        id(0, 0),
        id(1, 0),
        [writer.nodes, writer.links].concat().join("\n    ")
    )
}
