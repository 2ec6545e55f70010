//! Runs one lane through the IR that generated programs and the passes' own code use.

use std::collections::HashMap;

use super::program::mix;
use super::text::Function;

/// `None` is `undef` or `poison`.
pub type Value = Option<u32>;

pub enum Event<'f> {
    /// The value that the block before it branched on comes with it.
    Block(usize, Value),
    /// With its integer arguments.
    Call(&'f str, Vec<Value>),
    Return(Value),
}

/// Stops before the call of `@visit` after the `limit`-th.
pub fn run(function: &Function, seed: u32, mut limit: usize) -> Result<Vec<Event<'_>>, String> {
    let mut lane = Lane { values: HashMap::from([("%seed", Some(seed))]), memory: HashMap::new() };
    let (mut events, mut previous, mut index, mut tested, mut idle) = (Vec::new(), "", 0, None, 0);
    loop {
        let block = &function.blocks[index];
        events.push(Event::Block(index, tested));
        idle += 1;
        if idle > 3 * function.blocks.len() {
            return Err(format!("added blocks loop forever at {}", block.name));
        }
        let phis = block.lines.iter().take_while(|line| line.get(2).is_some_and(|word| word == "phi"));
        let incoming =
            |phi: &[String]| lane.get(&phi[4..].chunks(2).find(|entry| entry[1] == previous).unwrap()[0]);
        let entered: Vec<(&str, Value)> = phis.map(|phi| (phi[0].as_str(), incoming(phi))).collect();
        let rest = &block.lines[entered.len()..block.lines.len() - 1];
        lane.values.extend(entered);

        for line in rest {
            let (name, line) = if line[1] == "=" { (line[0].as_str(), &line[2..]) } else { ("", &line[..]) };
            let value = if line[0] == "call" {
                let callee = line.iter().position(|word| word.starts_with('@')).unwrap();
                let arguments = lane.integers(&line[callee..]);
                let mut result = Some(0);
                if line[callee] == "@visit" {
                    let Some(left) = limit.checked_sub(1) else { return Ok(events) };
                    let [Some(a), Some(b), Some(c)] = arguments[..] else {
                        return Err(format!("{} uses undef", block.name));
                    };
                    (limit, idle, result) = (left, 0, Some(mix(a, b, c)));
                }
                events.push(Event::Call(&line[callee][1..], arguments));
                result
            } else {
                lane.compute(line)
            };
            lane.values.insert(name, value);
        }

        let (opcode, operands) = (block.terminator()[0].as_str(), lane.integers(block.terminator()));
        tested = operands.first().copied().flatten();
        let taken = match (opcode, &operands[..]) {
            ("ret", _) => {
                events.push(Event::Return(tested));
                return Ok(events);
            }
            ("br", []) => 0,
            ("br", [Some(condition)]) => usize::from(*condition == 0),
            ("switch", [Some(_), labels @ ..]) => {
                labels.iter().position(|&label| label == tested).map_or(0, |case| case + 1)
            }
            _ => return Err(format!("{} is unreachable or branches on undef", block.name)),
        };
        (previous, index) = (&block.name, block.successors[taken]);
    }
}

struct Lane<'f> {
    values: HashMap<&'f str, Value>,
    memory: HashMap<&'f str, Value>,
}

impl<'f> Lane<'f> {
    fn get(&self, word: &str) -> Value {
        match word {
            "undef" | "poison" => None,
            "true" | "false" => Some((word == "true").into()),
            _ if word.starts_with('%') => self.values[word],
            _ => Some(word.parse::<i64>().unwrap() as u32),
        }
    }

    /// The operands that follow an integer type.
    fn integers(&self, line: &[String]) -> Vec<Value> {
        line.windows(2)
            .filter(|pair| ["i1", "i32"].contains(&pair[0].as_str()))
            .map(|pair| self.get(&pair[1]))
            .collect()
    }

    fn compute(&mut self, line: &'f [String]) -> Value {
        let last_two = || self.get(&line[line.len() - 2]).zip(self.get(&line[line.len() - 1]));
        match line[0].as_str() {
            "select" => self.get(&line[if self.get(&line[2])? != 0 { 4 } else { 6 }]),
            "icmp" => last_two().map(|(a, b)| {
                let order = if line[1].starts_with('s') { (a as i32).cmp(&(b as i32)) } else { a.cmp(&b) };
                u32::from(match &line[1][line[1].len() - 2..] {
                    "eq" => order.is_eq(),
                    "lt" => order.is_lt(),
                    "le" => order.is_le(),
                    "ge" => order.is_ge(),
                    other => panic!("the interpreter has no icmp {other}"),
                })
            }),
            "add" => last_two().map(|(a, b)| a.wrapping_add(b)),
            "sub" => last_two().map(|(a, b)| a.wrapping_sub(b)),
            "urem" => last_two().map(|(a, b)| a % b),
            "xor" => last_two().map(|(a, b)| a ^ b),
            "zext" | "trunc" => self.get(&line[2]),
            "alloca" => None,
            "load" => self.memory.get(line[3].as_str()).copied().flatten(),
            "store" => self.memory.insert(&line[4], self.get(&line[2])).flatten(),
            other => panic!("the interpreter has no {other}"),
        }
    }
}
