//! Small operators that the steps are made of.

use std::collections::BTreeMap;

use timely::ExchangeData;
use timely::dataflow::channels::pact::Exchange;
use timely::dataflow::operators::{OkErr, Operator};

use super::note::{Epoch, Stream};

/// Routes records to workers, and calls `logic` with each epoch's records once all are there.
pub fn per_epoch<'s, In: ExchangeData + Clone, Out: Clone + 'static>(
    input: Stream<'s, In>,
    name: &str,
    route: impl Fn(&In) -> u64 + 'static,
    mut logic: impl FnMut(Epoch, Vec<In>, &mut Vec<Out>) + 'static,
) -> Stream<'s, Out> {
    from_first_epoch(input, name, route, move |epoch, records, out| {
        if !records.is_empty() {
            logic(epoch, records, out);
        }
    })
}

/// The same for a step that may start from a checkpoint, and so has work in epoch 0 without records.
pub fn from_first_epoch<'s, In: ExchangeData + Clone, Out: Clone + 'static>(
    input: Stream<'s, In>,
    name: &str,
    route: impl Fn(&In) -> u64 + 'static,
    mut logic: impl FnMut(Epoch, Vec<In>, &mut Vec<Out>) + 'static,
) -> Stream<'s, Out> {
    input.unary_frontier(Exchange::new(route), name, move |first, _| {
        let mut waiting = BTreeMap::from([(0, (first, Vec::new()))]);
        move |(input, frontier), output| {
            input.for_each(|stamp, records| {
                let Some(capability) = stamp.retain_least(output.output_index()) else { return };
                let epoch = *capability.time();
                waiting.entry(epoch).or_insert((capability, Vec::new())).1.append(records);
            });
            while let Some(first) = waiting.first_entry()
                && !frontier.less_equal(first.key())
            {
                let (epoch, (capability, records)) = first.remove_entry();
                let mut results = Vec::new();
                logic(epoch, records, &mut results);
                output.session(&capability).give_container(&mut results);
            }
        }
    })
}

/// Sends each record one of two ways, without copying it.
pub fn fork<'s, In: 'static, Left: 'static, Right: 'static>(
    input: Stream<'s, In>,
    choose: impl FnMut(In) -> Result<Left, Right> + 'static,
) -> (Stream<'s, Left>, Stream<'s, Right>) {
    input.ok_err(choose)
}
