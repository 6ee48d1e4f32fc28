use super::{EventName, Kind, Names};

/// Where a kind's caller and callee are among the parties, and where in its name its label begins.
#[derive(Clone, Copy, Default)]
struct Parts {
    /// From 1; 0 is nobody.
    ends: [u32; 2],
    label: u32,
}

/// Kinds of event. Each has its ends and its label apart, and a name by which rule text and stored files know it.
#[derive(Default, Clone)]
pub(crate) struct Kinds {
    names: Names,
    parts: Vec<Parts>,
    parties: Names,
}

impl Kinds {
    pub fn len(&self) -> usize {
        self.names.len()
    }

    pub fn name(&self, kind: Kind) -> &str {
        self.names.text(kind)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.names.iter()
    }

    pub fn find(&self, name: &str) -> Option<Kind> {
        self.names.find(name)
    }

    pub fn get(&self, kind: Kind) -> EventName<'_> {
        let Parts { ends, label } = self.parts[kind as usize];
        let [caller, callee] = ends.map(|end| end.checked_sub(1).map_or("", |party| self.parties.text(party)).into());
        EventName { caller, callee, label: &self.name(kind)[label as usize..] }
    }

    pub fn add(&mut self, event: &EventName) -> Kind {
        match event.caller.is_empty() && event.callee.is_empty() {
            true => self.add_as(event.label, event),
            false => self.add_as(&event.to_string(), event),
        }
    }

    /// For a name that a person has written, in which `caller->callee:label` gives the ends.
    pub fn add_written(&mut self, name: &str) -> Kind {
        self.add_as(name, &EventName::parse(name))
    }

    pub fn add_from(&mut self, others: &Kinds, kind: Kind) -> Kind {
        self.add_as(others.name(kind), &others.get(kind))
    }

    fn add_as(&mut self, name: &str, event: &EventName) -> Kind {
        debug_assert!(name.ends_with(event.label));
        let kind = self.names.intern(name);
        if kind as usize == self.parts.len() {
            let party = |name: &str| if name.is_empty() { 0 } else { self.parties.intern(name) + 1 };
            let ends = [&*event.caller, &event.callee].map(party);
            self.parts.push(Parts { ends, label: (name.len() - event.label.len()) as u32 });
        }
        kind
    }
}
