//! Where the traces of a sample do not fit a flow.

use super::align::{Aligner, Move};
use super::sample::Weighted;
use super::score::SEARCH_BEAM;
use super::tree::{self, Flow, Part, Symbol};
use crate::thresholds::OFTEN_LAPSING;
use std::ops::Range;

/// A move of an aligned trace, with the step that it plays or skips. An extra event has the step before it.
#[derive(Clone, Copy)]
pub struct Placed {
    pub step: usize,
    /// None for a skip.
    pub symbol: Option<Symbol>,
    pub is_extra: bool,
}

/// How the sample fits a flow.
#[derive(Default)]
pub struct Misfits {
    pub traces: Vec<Vec<Placed>>,
    /// Each deviation, as its trace and its place there, with the weight of all up to it.
    pub deviations: Vec<(usize, usize, f64)>,
}

impl Misfits {
    pub fn new(flow: &[Part], sample: &Weighted, aligner: &mut Aligner) -> Self {
        let (mut misfits, mut total) = (Misfits::default(), 0.0);
        aligner.automaton.load(flow);
        for (nth, (trace, weight)) in sample.iter().enumerate() {
            let edits = aligner.align(trace, SEARCH_BEAM);
            let (mut events, mut step, mut placed) = (trace.iter().copied(), 0, Vec::new());
            for moved in &aligner.moves {
                if let Move::Play(edge) | Move::Skip(edge) = moved {
                    step = edge.step.into();
                }
                if !matches!(moved, Move::Play(_)) {
                    total += weight.sqrt() / f64::from(edits);
                    misfits.deviations.push((nth, placed.len(), total));
                }
                let symbol = if let Move::Skip(_) = moved { None } else { events.next() };
                placed.push(Placed { step, symbol, is_extra: matches!(moved, Move::Extra) });
            }
            misfits.traces.push(placed);
        }
        misfits
    }
}

/// The flow with a loop around each step that often comes again, and an option around each that is often skipped. The score
/// misses these where few traces share a beginning, since it then sees little of what is allowed being used.
pub fn loosened(flow: &Flow, misfits: &Misfits, sample: &Weighted, least_share: f64) -> Flow {
    fn wrap(flow: &mut Flow, tallies: &mut dyn Iterator<Item = [bool; 2]>) {
        for part in flow {
            let Part::Step(_) = part else {
                part.branches_mut().iter_mut().for_each(|branch| wrap(branch, tallies));
                continue;
            };
            let wrappers = tallies.next().into_iter().flatten().zip([Part::Loop, Part::Opt]);
            wrappers.filter(|(is_often, _)| *is_often).for_each(|(_, wrapper)| *part = wrapper(vec![part.clone()]));
        }
    }
    let symbols = tree::symbols(flow);
    let (mut passes, mut lapses) = (vec![0.0; symbols.len()], vec![[0.0; 2]; symbols.len()]);
    for (trace, weight) in misfits.traces.iter().zip(&sample.weights).filter(|_| !symbols.is_empty()) {
        trace.iter().filter(|placed| !placed.is_extra).for_each(|placed| passes[placed.step] += weight);
        // Only where this is all that keeps the trace from fitting.
        let mut deviations = trace.iter().filter(|placed| placed.is_extra || placed.symbol.is_none());
        if let (Some(only), None) = (deviations.next(), deviations.next())
            && only.symbol.is_none_or(|symbol| symbol == symbols[only.step])
        {
            lapses[only.step][usize::from(!only.is_extra)] += weight;
        }
    }
    let is_often = |(own, passes): ([f64; 2], f64)| {
        own.map(|own| own >= OFTEN_LAPSING.0 && own >= OFTEN_LAPSING.1 * least_share * passes)
    };
    let mut flow = flow.clone();
    wrap(&mut flow, &mut lapses.into_iter().zip(passes).map(is_often));
    tree::tidy(flow)
}

/// The events of each pass of a trace through some steps, with the extra events in and beside it.
pub fn passes<'a>(
    trace: &'a [Placed],
    steps: &'a Range<usize>,
) -> impl Iterator<Item = (Range<usize>, Vec<Symbol>)> + 'a {
    let is_within = |placed: &Placed| placed.is_extra || steps.contains(&placed.step);
    let mut start = 0;
    trace.chunk_by(move |a, b| is_within(a) && is_within(b)).filter_map(move |run| {
        start += run.len();
        let is_pass = run.iter().any(|placed| !placed.is_extra && steps.contains(&placed.step));
        is_pass.then(|| (start - run.len()..start, run.iter().filter_map(|placed| placed.symbol).collect()))
    })
}
