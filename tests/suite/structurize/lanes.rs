//! Runs lanes through a structured function, and compares their values and groups with the program's.

use std::collections::HashMap;

use crate::support::interpreter::{self, Event};
use crate::support::program::{Program, mix};
use crate::support::text::Function;

const LANES: u32 = 12;
const VISITS: usize = 120;

/// The loops and switches around a lane: each header, with the iteration or the selector.
/// SPIR-V keeps two lanes together at a block if and only if these agree.
type Constructs = Vec<(usize, u32)>;

pub fn check(program: &Program, function: &Function) -> Result<(), String> {
    let (mut now_of, mut was_of) = (HashMap::new(), HashMap::new());
    for seed in 0..LANES {
        let (visits, returns) = program.run(seed, VISITS);
        let (mut values, mut groups, mut returned) = (Vec::new(), Vec::new(), None);
        let (mut constructs, mut block) = (Constructs::new(), 0);
        for event in interpreter::run(function, seed, VISITS)? {
            match event {
                Event::Block(next, tested) => {
                    enter(&mut constructs, function, block, tested, next);
                    block = next;
                }
                Event::Call("visit", arguments) => {
                    let [at, previous, above] = [0, 1, 2].map(|index| arguments[index].unwrap());
                    values.push((at as usize, mix(at, previous, above)));
                }
                Event::Call("wave", arguments) => groups.push((block, arguments[0], constructs.clone())),
                Event::Call(..) => {}
                Event::Return(value) => returned = value,
            }
        }
        let expected: Vec<(usize, u32)> = visits.iter().map(|visit| (visit.block, visit.value)).collect();
        let expected_groups: Vec<_> = visits.into_iter().flat_map(|visit| visit.groups).collect();
        if values != expected
            || groups.len() != expected_groups.len()
            || returned != returns.then(|| expected.last().unwrap().1)
        {
            return Err(format!("lane {seed} behaves differently"));
        }
        for (was, now) in expected_groups.into_iter().zip(groups) {
            if *now_of.entry(was.clone()).or_insert(now.clone()) != now {
                return Err(format!("lanes that ran a wave in %b{} together are now apart", was[0]));
            }
            if *was_of.entry(now).or_insert(was.clone()) != was {
                return Err(format!("lanes that ran a wave in %b{} apart are now together", was[0]));
            }
        }
    }
    Ok(())
}

fn enter(constructs: &mut Constructs, function: &Function, from: usize, tested: Option<u32>, to: usize) {
    if let Some(selector) = tested.filter(|_| function.blocks[from].terminator()[0] == "switch") {
        constructs.push((from, selector));
    }
    let position = |wanted: &dyn Fn(usize) -> bool| constructs.iter().position(|&(header, _)| wanted(header));
    let merged = position(&|header| function.blocks[header].merge == Some(to));
    let continued = position(&|header| function.blocks[header].continue_target == Some(to));
    constructs.truncate(merged.or(continued.map(|depth| depth + 1)).unwrap_or(usize::MAX));
    match constructs.last_mut() {
        Some((header, iteration)) if *header == to => *iteration += 1,
        _ if function.blocks[to].continue_target.is_some() => constructs.push((to, 0)),
        _ => {}
    }
}
