//! Frames: strings over one or two kinds, with their windows and the kinds that can be woven into them.

use crate::log::{Kind, NONE};
use crate::mine::linked::{Census, Link, LinkedCorpus, Stretch};
use std::ops::Range;
use std::rc::Rc;

/// One instance of a frame.
#[derive(Clone, Copy, Default)]
pub struct Window {
    pub start: u32,
    pub end: u32,
    pub weight: u32,
    /// The next position of the frame's kind that is not at `end`, or [`NONE`].
    pub rival: u32,
    /// The window of the parent frame that this one extends.
    pub parent: u32,
}

/// An outside kind with one frequent placement: so many of it in each gap of the frame.
#[derive(Clone, Copy)]
pub struct Item {
    pub kind: Kind,
    /// How many of it a window holds.
    pub count: u32,
    /// How many windows hold it in this placement.
    pub windows: u32,
}

/// An item within one window.
#[derive(Clone, Copy, Default)]
pub struct Entry {
    pub item: u32,
    pub first: u32,
    pub last: u32,
    /// The kind's first position past the window, or [`NONE`].
    next: u32,
}

#[derive(Default)]
pub struct Frame {
    pub length: u32,
    /// By position, and therefore heaviest first.
    pub windows: Vec<Window>,
    pub items: Vec<Item>,
    /// The entries of all windows. Window `w` has `rows[w]..rows[w + 1]`. Both are empty if there are no items.
    entries: Vec<Entry>,
    rows: Vec<u32>,
}

impl Frame {
    #[inline]
    pub fn row(&self, window: usize) -> &[Entry] {
        match self.rows.get(window..) {
            Some([start, end, ..]) => &self.entries[*start as usize..*end as usize],
            _ => &[],
        }
    }

    pub fn entries(&self) -> usize {
        self.entries.len()
    }
}

/// A frequent frame that is yet to be visited.
pub struct Pending {
    pub parent: Rc<Frame>,
    pub windows: Vec<Window>,
}

/// A placement that is being counted.
#[derive(Clone, Copy)]
struct Slot {
    item: Item,
    support: u32,
    /// The slot with one more of the kind in the last gap, or [`NONE`]. Afterwards, the slot's item number.
    deeper: u32,
}

impl Slot {
    fn new(kind: Kind, count: u32) -> Self {
        Slot { item: Item { kind, count, windows: 0 }, support: 0, deeper: NONE }
    }
}

pub struct Builder {
    pub census: Census,
    slots: Vec<Slot>,
    entries: Vec<Entry>,
}

impl Builder {
    pub fn new(kinds: usize, min_support: u32) -> Self {
        Builder { census: Census::new(kinds, min_support), slots: vec![], entries: vec![] }
    }

    /// Extends `run`, a frame of one kind, by each other kind. `choose` picks among the frequent ones.
    pub fn partners(
        &mut self,
        linked: &LinkedCorpus,
        run: &Frame,
        choose: impl Fn(usize) -> Range<usize>,
    ) -> Vec<Vec<Window>> {
        let links = &linked.links[..];
        let stretches = run.windows.iter().map(|window| {
            let to = links[window.end as usize].next.min(linked.trace_around(window.end).end as u32);
            Stretch { since: window.start, from: window.end + 1, to, weight: window.weight }
        });
        let kinds = self.census.frequent(links, stretches.clone());
        self.census.deliver(links, stretches, &kinds[choose(kinds.len())], |parent, end| {
            let window = run.windows[parent];
            Window { end, rival: links[window.end as usize].next, parent: parent as u32, ..window }
        })
    }

    /// The windows that go on with the kind at their end, and those that go on with the frame's other kind.
    /// An infrequent side is empty.
    pub fn successors(&mut self, links: &[Link], windows: &[Window]) -> [Vec<Window>; 2] {
        self.census.work += 4 * windows.len();
        let mut supports = [0, 0];
        for window in windows {
            let same = links[window.end as usize].next;
            supports[0] += u32::from(same < window.rival) * window.weight;
            supports[1] += u32::from(window.rival < same) * window.weight;
        }
        [0, 1].map(|side| {
            let follow = |(window, parent): (&Window, u32)| {
                let ends = [links[window.end as usize].next, window.rival];
                (ends[side] < ends[1 - side]).then(|| Window {
                    end: ends[side],
                    rival: ends[1 - side],
                    parent,
                    ..*window
                })
            };
            if supports[side] < self.census.min_support {
                vec![]
            } else {
                windows.iter().zip(0..).filter_map(follow).collect()
            }
        })
    }

    /// Finds the items of `frame` from those of its parent, looking only at the one new gap.
    pub fn find_items(&mut self, links: &[Link], parent: &Frame, frame: &mut Frame) {
        let gap = |window: &Window| {
            let from = parent.windows[window.parent as usize].end + 1;
            Stretch { since: window.start, from, to: window.end, weight: window.weight }
        };
        let newcomers = self.census.frequent(links, frame.windows.iter().map(gap));
        if newcomers.is_empty() && parent.items.is_empty() {
            return;
        }
        self.slots.clear();
        self.slots.extend(parent.items.iter().map(|item| Slot::new(item.kind, item.count)));
        self.census.watch(&newcomers, self.slots.len());
        self.slots.extend(newcomers.iter().map(|&(kind, _)| Slot::new(kind, 1)));

        self.entries.clear();
        let mut rows = Vec::with_capacity(frame.windows.len() + 1);
        rows.push(0);
        for window in &frame.windows {
            let row_start = self.entries.len();
            self.entries.extend_from_slice(parent.row(window.parent as usize));
            if !newcomers.is_empty() {
                let found = self.census.watched(links, gap(window));
                self.entries.extend(found.iter().map(|&(first, item)| Entry {
                    item,
                    first,
                    last: first,
                    next: links[first as usize].next,
                }));
            }
            for entry in &mut self.entries[row_start..] {
                while entry.next < window.end {
                    let Slot { item, deeper, .. } = self.slots[entry.item as usize];
                    if deeper == NONE {
                        self.slots[entry.item as usize].deeper = self.slots.len() as u32;
                        self.slots.push(Slot::new(item.kind, item.count + 1));
                    }
                    entry.item = self.slots[entry.item as usize].deeper;
                    (entry.last, entry.next) = (entry.next, links[entry.next as usize].next);
                    self.census.work += 1;
                }
                let slot = &mut self.slots[entry.item as usize];
                slot.support += window.weight;
                slot.item.windows += 1;
            }
            rows.push(self.entries.len() as u32);
        }
        self.census.unwatch(&newcomers);
        self.census.work += 3 * self.entries.len() + self.slots.len();

        for slot in &mut self.slots {
            slot.deeper = if slot.support >= self.census.min_support { frame.items.len() as u32 } else { NONE };
            frame.items.extend((slot.deeper != NONE).then_some(slot.item));
        }
        if frame.items.is_empty() {
            return;
        }
        let (mut kept, mut from) = (0, 0);
        for row_end in &mut rows[1..] {
            for at in from..*row_end as usize {
                let item = self.slots[self.entries[at].item as usize].deeper;
                self.entries[kept] = Entry { item, ..self.entries[at] };
                kept += usize::from(item != NONE);
            }
            (from, *row_end) = (*row_end as usize, kept as u32);
        }
        (frame.entries, frame.rows) = (self.entries[..kept].to_vec(), rows);
    }
}
