//! Runs a generated program on the CPU: all lanes in step, and together again as soon as the source lets them.

use fastrand::Rng;

use super::ast::{Expr, LANES, Loop, Memory, Place, Program, Step, Stmt, Type};

/// A bit for each lane.
type Lanes = u8;

/// The lanes that are on their way out of a statement.
#[derive(Default)]
struct Leaving {
    broken: Lanes,
    continued: Lanes,
}

struct Machine<'p> {
    program: &'p Program,
    /// The scalars of each variable. One that each lane has for itself has them once for each.
    contents: Vec<Vec<u32>>,
    returned: [u32; LANES],
}

fn each(lanes: Lanes) -> impl Iterator<Item = usize> + Clone {
    (0..LANES).filter(move |lane| lanes >> lane & 1 == 1)
}

fn is_per_lane(memory: Memory) -> bool {
    matches!(memory, Memory::Local | Memory::Static)
}

pub fn random_contents(program: &Program, rng: &mut Rng) -> Vec<Vec<u32>> {
    let contents = program.variables.iter().map(|variable| match variable.ty.scalars() {
        scalars if is_per_lane(variable.memory) => vec![0; LANES * scalars.len()],
        scalars => scalars.iter().map(|scalar| rng.u32(..) & scalar.mask()).collect(),
    });
    contents.collect()
}

pub fn run(program: &Program, contents: Vec<Vec<u32>>) -> Vec<Vec<u32>> {
    let mut machine = Machine { program, contents, returned: [0; LANES] };
    let main = program.functions.last().unwrap();
    machine.block(&[&main.prologue[..], &main.body].concat(), Lanes::MAX, &mut Leaving::default());
    machine.contents
}

fn infix(operator: &str, a: u32, b: u32) -> u32 {
    match operator {
        "+" | "s+" => a.wrapping_add(b),
        "-" | "s-" => a.wrapping_sub(b),
        "*" | "s*" => a.wrapping_mul(b),
        "/" => a / b,
        "%" => a % b,
        "^" => a ^ b,
        "&" => a & b,
        "|" => a | b,
        "<<" => a << b,
        ">>" => a >> b,
        "s>>" => (a as i32 >> b) as u32,
        "s/" => (a as i32 / b as i32) as u32,
        "s%" => (a as i32 % b as i32) as u32,
        "s<" => ((a as i32) < b as i32).into(),
        "<" => (a < b).into(),
        "==" => (a == b).into(),
        "&&" => (a != 0 && b != 0).into(),
        "||" => (a != 0 || b != 0).into(),
        _ => unreachable!(),
    }
}

impl Machine<'_> {
    /// The variable of a place, and which of its scalars the place spans.
    fn find(&self, place: &Place, lane: usize) -> (usize, std::ops::Range<usize>) {
        let variable = &self.program.variables[place.variable];
        let mut ty = variable.ty.clone();
        let mut start = if is_per_lane(variable.memory) { lane * ty.scalars().len() } else { 0 };
        for step in &place.steps {
            let value = |index| self.evaluate(index, lane) as usize;
            start += match (step, &ty) {
                (Step::Field(field), Type::Struct(_, fields)) => {
                    fields[..*field].iter().map(|ty| ty.scalars().len()).sum()
                }
                (Step::Cell(row, column), Type::Matrix(rows, _)) => value(column) * rows + value(row),
                (Step::Index(index), _) => value(index) * ty.member(step).scalars().len(),
                _ => unreachable!(),
            };
            ty = ty.member(step);
        }
        (place.variable, start..start + ty.scalars().len())
    }

    fn read(&self, place: &Place, lane: usize) -> Vec<u32> {
        let (variable, range) = self.find(place, lane);
        self.contents[variable][range].to_vec()
    }

    /// Every lane computes its values before any writes.
    fn write(&mut self, place: &Place, lanes: Lanes, values: impl Fn(&Self, usize) -> Vec<u32>) {
        for ((variable, range), values) in
            Vec::from_iter(each(lanes).map(|lane| (self.find(place, lane), values(self, lane))))
        {
            self.contents[variable][range].copy_from_slice(&values);
        }
    }

    fn set(&mut self, variable: usize, lanes: Lanes, value: impl Fn(&Self, usize) -> u32) {
        self.write(&Place { variable, steps: Vec::new() }, lanes, |machine, lane| vec![value(machine, lane)]);
    }

    fn evaluate(&self, expr: &Expr, lane: usize) -> u32 {
        let value = |expr| self.evaluate(expr, lane);
        match expr {
            Expr::Number(number) => *number,
            Expr::Lane => lane as u32,
            Expr::Read(place) => self.read(place, lane)[0],
            Expr::Infix(operator, sides) => infix(operator, value(&sides[0]), value(&sides[1])),
            Expr::Choose(parts) => value(&parts[if value(&parts[0]) != 0 { 1 } else { 2 }]),
            Expr::Call(name, arguments) => match (*name, value(&arguments[0])) {
                ("min", a) => a.min(value(&arguments[1])),
                ("max", a) => a.max(value(&arguments[1])),
                ("quotient", a) => a.checked_div(value(&arguments[1]) & 3).unwrap_or(7),
                ("past_array", a) => [a, !a, 5, 5][value(&arguments[1]) as usize & 3],
                ("overflows", a) => (a as i32 > 0).into(),
                ("nearest", a) => [999, value(&arguments[1]) & 255][a as usize & 1],
                ("is_nan", a) => a & 1,
                ("countbits", a) => a.count_ones(),
                ("reversebits", a) => a.reverse_bits(),
                (_, 0) => u32::MAX,
                ("firstbithigh", a) => a.ilog2(),
                (_, a) => a.trailing_zeros(),
            },
        }
    }

    fn those(&self, lanes: Lanes, test: impl Fn(usize) -> bool) -> Lanes {
        each(lanes).filter(|&lane| test(lane)).fold(0, |lanes, lane| lanes | 1 << lane)
    }

    /// Gives the lanes that reach its end.
    fn block(&mut self, statements: &[Stmt], lanes: Lanes, leaving: &mut Leaving) -> Lanes {
        statements.iter().fold(
            lanes,
            |lanes, statement| if lanes == 0 { 0 } else { self.statement(statement, lanes, leaving) },
        )
    }

    fn statement(&mut self, statement: &Stmt, lanes: Lanes, leaving: &mut Leaving) -> Lanes {
        match statement {
            Stmt::Assign(to, scalar, value) => {
                self.write(to, lanes, |m, lane| vec![m.evaluate(value, lane) & scalar.mask()])
            }
            Stmt::Copy(to, from) => self.write(to, lanes, |m, lane| m.read(from, lane)),
            Stmt::Pick(to, condition, from) => self.write(to, lanes, |m, lane| {
                m.read(&from[usize::from(m.evaluate(condition, lane) == 0)], lane)
            }),
            Stmt::Lanewise(to, operator, [a, b], _) => self.write(to, lanes, |m, lane| {
                m.read(a, lane)
                    .into_iter()
                    .zip(m.read(b, lane).into_iter().rev())
                    .map(|(a, b)| infix(operator, a, b))
                    .collect()
            }),
            Stmt::Splat(to, ty, value) => {
                self.write(to, lanes, |m, lane| vec![m.evaluate(value, lane) & 1; ty.scalars().len()])
            }
            Stmt::Exchange(to, from) => self.set(*to, lanes, |m, lane| m.read(from, lane)[0]),
            Stmt::Wave(to, operation, value) => {
                let mut values = each(lanes).map(|lane| self.evaluate(value, lane));
                let result = match *operation {
                    "WaveActiveSum" => values.fold(0, u32::wrapping_add),
                    "WaveActiveMax" => values.max().unwrap(),
                    "WaveActiveCountBits" => values.map(|value| value & 1).sum(),
                    _ => values.any(|value| value & 3 == 0).into(),
                };
                self.set(*to, lanes, |_, _| result);
            }
            Stmt::Call(to, helper, value, place) => self.call(*to, *helper, value, place, lanes),
            Stmt::If(condition, yes, no) => {
                let taking = self.those(lanes, |lane| self.evaluate(condition, lane) != 0);
                return self.block(yes, taking, leaving) | self.block(no, lanes & !taking, leaving);
            }
            Stmt::Loop(kind, counter, most, count, body) => {
                let (mut running, mut done) = (lanes, 0);
                for round in 0.. {
                    self.set(*counter, running, |_, _| round);
                    let is_forced = round == 0 && matches!(kind, Loop::DoWhile);
                    let entering = self
                        .those(running, |lane| is_forced || round < self.evaluate(count, lane).min(*most));
                    let mut inner = Leaving::default();
                    let finishing = self.block(body, entering, &mut inner);
                    (running, done) =
                        (finishing | inner.continued, done | (running & !entering) | inner.broken);
                    if running == 0 {
                        return done;
                    }
                }
            }
            Stmt::Waterfall(key, body) => {
                let (mut waiting, mut done) = (lanes, 0);
                while let Some(least) = each(waiting).map(|lane| self.contents[*key][lane]).min() {
                    let (served, mut inner) =
                        (self.those(waiting, |lane| self.contents[*key][lane] == least), Leaving::default());
                    done |= self.block(body, served, &mut inner) | inner.broken;
                    waiting &= !served;
                }
                return done;
            }
            Stmt::Switch(selector, cases) => {
                let taken: Vec<usize> = (0..LANES)
                    .map(|lane| (self.evaluate(selector, lane) as usize).min(cases.len() - 1))
                    .collect();
                let (mut falling, mut inner) = (0, Leaving::default());
                for (number, case) in cases.iter().enumerate() {
                    falling = self.block(
                        case,
                        falling | self.those(lanes, |lane| taken[lane] == number),
                        &mut inner,
                    );
                }
                leaving.continued |= inner.continued;
                return falling | inner.broken;
            }
            Stmt::Break => leaving.broken |= lanes,
            Stmt::Continue => leaving.continued |= lanes,
            Stmt::Return(value) => {
                each(lanes).for_each(|lane| self.returned[lane] = self.evaluate(value, lane))
            }
        }
        if matches!(statement, Stmt::Break | Stmt::Continue | Stmt::Return(_)) { 0 } else { lanes }
    }

    /// An `inout` argument is copied in, and back to where it came from.
    fn call(&mut self, result: usize, helper: usize, value: &Expr, place: &Place, lanes: Lanes) {
        let function = &self.program.functions[helper];
        let parameter = Place { variable: function.parameters[1], steps: Vec::new() };
        let origins: Vec<_> = each(lanes).map(|lane| (lane, self.find(place, lane))).collect();
        self.set(function.parameters[0], lanes, |m, lane| m.evaluate(value, lane));
        self.write(&parameter, lanes, |m, lane| m.read(place, lane));
        function.locals.iter().for_each(|&local| self.contents[local].fill(0));
        each(self.block(&function.body, lanes, &mut Leaving::default()))
            .for_each(|lane| self.returned[lane] = 0);
        for (lane, (variable, range)) in origins {
            let values = self.read(&parameter, lane);
            self.contents[variable][range].copy_from_slice(&values);
        }
        self.set(result, lanes, |m, lane| m.returned[lane]);
    }
}
