//! Makes a failing program as short as dropping statements can.

use super::ast::{Program, Stmt};

/// Drops the statement that `left` counts down to, in preorder, and says whether there was one.
fn drop_statement(block: &mut Vec<Stmt>, left: &mut usize) -> bool {
    for index in 0..block.len() {
        if *left == 0 {
            block.remove(index);
            return true;
        }
        *left -= 1;
        let inner = match &mut block[index] {
            Stmt::If(_, yes, no) => vec![yes, no],
            Stmt::Loop(.., body) | Stmt::Waterfall(_, body) => vec![body],
            Stmt::Switch(_, cases) => cases.iter_mut().collect(),
            _ => Vec::new(),
        };
        if inner.into_iter().any(|block| drop_statement(block, left)) {
            return true;
        }
    }
    false
}

pub fn shrink(mut program: Program, mut fails: impl FnMut(&Program) -> bool) -> Program {
    for function in (0..program.functions.len()).rev() {
        // Long runs of statements go first, since each try compiles the program.
        for run in [64, 16, 4] {
            let mut start = 0;
            while start + run <= program.functions[function].body.len() {
                let mut shorter = program.clone();
                shorter.functions[function].body.drain(start..start + run);
                if fails(&shorter) { program = shorter } else { start += run }
            }
        }
        let mut next = 0;
        loop {
            let mut shorter = program.clone();
            if !drop_statement(&mut shorter.functions[function].body, &mut next.clone()) {
                break;
            } else if fails(&shorter) {
                program = shorter;
            } else {
                next += 1;
            }
        }
    }
    program
}
