//! Makes random programs that have one defined result.

use std::rc::Rc;

use fastrand::Rng;

use super::ast::Scalar::{self, *};
use super::ast::{Expr, Function, LANES, Loop, Memory, Place, Program, Step, Stmt, Type, Variable};

const UINT: Type = Type::Scalar(Uint);

struct Generator<'r> {
    rng: &'r mut Rng,
    program: Program,
    /// The variables in scope, and those of them that a statement may change.
    readable: Vec<usize>,
    writable: Vec<usize>,
    locals: Vec<usize>,
    /// The plain `uint` locals of the current function.
    numbers: Vec<usize>,
    /// Each call is inlined, so many would multiply.
    calls_left: u32,
}

/// Which jumps are allowed.
#[derive(Clone, Copy, Default)]
struct Jumps {
    breaks: bool,
    continues: bool,
    returns: bool,
}

pub fn program(rng: &mut Rng) -> Program {
    let empty = Vec::new;
    let mut g = Generator {
        rng,
        program: Program::default(),
        readable: empty(),
        writable: empty(),
        locals: empty(),
        numbers: empty(),
        calls_left: 0,
    };
    if g.rng.u8(..4) == 0 {
        let low = g.rng.u32(1..32);
        g.program
            .structs
            .push(Type::Struct(0, [low, 32 - low].map(|width| Type::Scalar(Bits(width))).into()));
    }
    for _ in 0..g.rng.usize(1..4) {
        let number = g.program.structs.len();
        let fields = (0..g.rng.usize(1..5)).map(|_| g.ty(2, true)).collect();
        g.program.structs.push(Type::Struct(number, fields));
    }
    let per_lane = |ty| Type::Array(Rc::new(ty), LANES);
    let result = g.declare(per_lane(UINT), Memory::Output);
    for memory in [Memory::Constant, Memory::Input, Memory::Output, Memory::Static, Memory::Shared] {
        for _ in 0..g.rng.usize(1..if memory == Memory::Constant { 6 } else { 3 }) {
            // clang 22 can neither construct a groupshared struct nor assign to a static one.
            let ty = g.ty(2, !matches!(memory, Memory::Shared | Memory::Static));
            let ty = match (memory, ty) {
                // clang misreads bit-fields in a constant buffer, and the plugin refuses them.
                (Memory::Constant, ty) if ty.scalars().iter().any(|scalar| matches!(scalar, Bits(_))) => UINT,
                (Memory::Input | Memory::Output, Type::Array(..)) => {
                    per_lane(g.program.structs.last().unwrap().clone())
                }
                (Memory::Input | Memory::Output | Memory::Shared, ty) => per_lane(ty),
                (_, ty) => ty,
            };
            let variable = g.declare(ty, memory);
            g.readable.extend((memory != Memory::Constant).then_some(variable));
            g.writable.extend((!matches!(memory, Memory::Constant | Memory::Input)).then_some(variable));
        }
    }
    (0..g.rng.usize(..3)).for_each(|_| g.function(None));
    g.function(Some(result));
    g.program
}

impl Generator<'_> {
    fn declare(&mut self, ty: Type, memory: Memory) -> usize {
        self.program.variables.push(Variable { ty, memory });
        self.program.variables.len() - 1
    }

    fn local(&mut self, ty: Type) -> usize {
        let variable = self.declare(ty, Memory::Local);
        self.locals.push(variable);
        variable
    }

    fn ty(&mut self, depth: u32, with_structs: bool) -> Type {
        let scalar =
            *self.rng.choice(&[Uint, Uint, Uint, Uint, Float, Float, Bool, Short, Long, Double]).unwrap();
        match self.rng.u8(..10) {
            0..=2 if depth > 0 => {
                let element = self.ty(depth - 1, with_structs);
                let most = (48 / element.scalars().len()).clamp(2, 24);
                Type::Array(Rc::new(element), self.rng.usize(1..=most))
            }
            3..=4 if with_structs && !self.program.structs.is_empty() => {
                self.rng.choice(&self.program.structs).unwrap().clone()
            }
            5..=7 => Type::Vector(scalar, self.rng.usize(1..=4)),
            8 => Type::Matrix(self.rng.usize(2..=4), self.rng.usize(2..=4)),
            _ => Type::Scalar(scalar),
        }
    }

    fn function(&mut self, result: Option<usize>) {
        let globals = (self.readable.len(), self.writable.len());
        self.calls_left = 2;
        let mut parameters = Vec::new();
        if result.is_none() {
            let ty = self.ty(2, true);
            parameters = vec![self.declare(UINT, Memory::Local), self.declare(ty, Memory::Local)];
        }
        self.numbers = (0..3).map(|_| self.local(UINT)).collect();
        let mut own = [&parameters[..], &self.numbers].concat();
        for _ in 0..self.rng.usize(1..4) {
            // A type that is in use already gives copies something to do.
            let model = *self.rng.choice(&self.readable).unwrap();
            let ty = match self.program.variables[model].ty.clone() {
                _ if self.rng.bool() => self.ty(2, true),
                Type::Array(element, LANES) => (*element).clone(),
                ty => ty,
            };
            own.push(self.local(ty));
        }
        // lavapipe 26.2 crashes on reading a constant buffer in a loop that all lanes have left, so only
        // `main` does, outside its loops.
        self.readable.extend(result.map_or(Vec::new(), |_| self.of(Memory::Constant)));
        self.readable.extend(&own);
        self.writable.extend(&own);

        let (mut prologue, mut body) = (Vec::new(), Vec::new());
        if result.is_some() {
            self.of(Memory::Shared).into_iter().for_each(|variable| {
                prologue.extend(
                    self.each_scalar(variable, &|place, scalar| Stmt::Assign(place, scalar, Expr::Lane)),
                )
            });
        }
        for &number in &self.numbers.clone() {
            body.push(Stmt::Assign(
                Place { variable: number, steps: Vec::new() },
                Uint,
                self.expr(1).infix("+", Expr::Lane),
            ));
        }
        for _ in 0..self.rng.usize(1..4) {
            body.extend(self.block(3, Jumps { returns: result.is_none(), ..Jumps::default() }));
            body.extend(result.map(|_| self.exchange()));
        }
        match result {
            None => body.push(Stmt::Return(self.expr(2))),
            Some(result) => {
                let hash = Place { variable: result, steps: vec![Step::Index(Expr::Lane)] };
                let mix = |place, _| {
                    Stmt::Assign(
                        hash.clone(),
                        Uint,
                        Expr::Read(hash.clone()).infix("*", Expr::Number(31)).infix("+", Expr::Read(place)),
                    )
                };
                for variable in
                    [own, self.of(Memory::Constant), self.of(Memory::Static), self.of(Memory::Shared)]
                        .concat()
                {
                    body.extend(self.each_scalar(variable, &mix));
                }
            }
        }
        self.readable.truncate(globals.0);
        self.writable.truncate(globals.1);
        self.program.functions.push(Function {
            parameters,
            locals: std::mem::take(&mut self.locals),
            prologue,
            body,
        });
    }

    fn of(&self, memory: Memory) -> Vec<usize> {
        (0..self.program.variables.len())
            .filter(|&variable| self.program.variables[variable].memory == memory)
            .collect()
    }

    /// The place of a whole variable, or of the lane's own element.
    fn root(&self, variable: usize) -> (Place, Type) {
        let Variable { ty, memory } = &self.program.variables[variable];
        let steps = Vec::from_iter(
            matches!(memory, Memory::Shared | Memory::Output).then_some(Step::Index(Expr::Lane)),
        );
        let ty = steps.iter().fold(ty.clone(), |ty, step| ty.member(step));
        (Place { variable, steps }, ty)
    }

    /// A statement for each scalar of the variable, in loops over its arrays.
    fn each_scalar(&mut self, variable: usize, statement: &dyn Fn(Place, Scalar) -> Stmt) -> Vec<Stmt> {
        let (place, ty) = self.root(variable);
        self.visit(&place, &ty, statement)
    }

    fn visit(&mut self, place: &Place, ty: &Type, statement: &dyn Fn(Place, Scalar) -> Stmt) -> Vec<Stmt> {
        let number = |index: usize| Expr::Number(index as u32);
        let counter = matches!(ty, Type::Array(..)).then(|| self.local(UINT));
        let steps = match *ty {
            Type::Scalar(scalar) => return vec![statement(place.clone(), scalar)],
            Type::Array(..) => vec![Step::Index(Expr::variable(counter.unwrap()))],
            Type::Vector(_, count) => (0..count).map(|lane| Step::Index(number(lane))).collect(),
            Type::Matrix(rows, columns) => {
                (0..rows * columns).map(|cell| Step::Cell(number(cell % rows), number(cell / rows))).collect()
            }
            Type::Struct(_, ref fields) => (0..fields.len()).map(Step::Field).collect(),
        };
        let mut body = Vec::new();
        for step in steps {
            let member = ty.member(&step);
            body.extend(self.visit(
                &Place { variable: place.variable, steps: [&place.steps[..], &[step]].concat() },
                &member,
                statement,
            ));
        }
        match (ty, counter) {
            (&Type::Array(_, count), Some(counter)) => {
                vec![Stmt::Loop(Loop::For, counter, count as u32, number(count), body)]
            }
            _ => body,
        }
    }

    fn index(&mut self, count: usize, depth: u32) -> Expr {
        let modulo = |value: Expr, count: usize| value.infix("%", Expr::Number(count as u32));
        match self.rng.u8(..6) {
            0..=1 => Expr::Number(self.rng.u32(..count as u32)),
            // The optimizer takes such a constant out of the index and into the byte offset.
            2 if count > 1 => modulo(self.expr(depth), count - 1).infix("+", Expr::Number(1)),
            3 if count > 1 => Expr::Number(count as u32 - 1).infix("-", modulo(self.expr(depth), count)),
            _ => modulo(self.expr(depth), count),
        }
    }

    /// A random member of one of the variables, at the first level where `stops` agrees, or else a scalar.
    fn place(
        &mut self,
        variables: &[usize],
        depth: u32,
        mut stops: impl FnMut(&Type) -> bool,
    ) -> (Place, Type) {
        let variable = *self.rng.choice(variables).unwrap();
        let (mut place, mut ty) = self.root(variable);
        // A whole buffer is no value.
        let mut must_step = self.program.variables[variable].memory == Memory::Input;
        while std::mem::take(&mut must_step) || !stops(&ty) {
            let step = match ty {
                Type::Scalar(_) => break,
                Type::Vector(_, count) | Type::Array(_, count) => Step::Index(self.index(count, depth)),
                Type::Matrix(rows, columns) => {
                    Step::Cell(self.index(rows, depth), self.index(columns, depth))
                }
                Type::Struct(_, ref fields) => Step::Field(self.rng.usize(..fields.len())),
            };
            ty = ty.member(&step);
            place.steps.push(step);
        }
        (place, ty)
    }

    fn place_of(&mut self, variables: &[usize], wanted: &Type) -> Option<Place> {
        (0..12)
            .map(|_| self.place(variables, 1, |ty| ty == wanted))
            .find(|(_, ty)| ty == wanted)
            .map(|(place, _)| place)
    }

    fn expr(&mut self, depth: u32) -> Expr {
        if depth == 0 {
            let number = *self.rng.choice(&self.numbers).unwrap();
            let counter = self.readable.last().filter(|&&last| self.program.variables[last].ty == UINT);
            return match (self.rng.u8(..6), counter) {
                (0, _) => Expr::Lane,
                (1, _) => Expr::Number(self.rng.u32(..) >> self.rng.u32(..32)),
                (2..=3, Some(&counter)) => Expr::variable(counter),
                _ => Expr::variable(number),
            };
        }
        let [a, b] = [(); 2].map(|()| self.expr(depth - 1));
        match self.rng.u8(..17) {
            0..=4 => Expr::Read(self.place(&self.readable.clone(), depth - 1, |_| false).0),
            5..=8 => a.infix(
                self.rng.choice(["+", "-", "*", "^", "&", "|", "+", "<", "==", "&&", "||"]).unwrap(),
                b,
            ),
            9 => a.infix(self.rng.choice(["<<", ">>", "s>>"]).unwrap(), b.infix("&", Expr::Number(31))),
            10 => a.infix(
                self.rng.choice(["/", "%", "s/", "s%"]).unwrap(),
                b.infix("&", Expr::Number(255)).infix("+", Expr::Number(1)),
            ),
            11 => Expr::Call(self.rng.choice(["min", "max"]).unwrap(), Rc::new([a, b])),
            12 => Expr::Call(
                self.rng.choice(["countbits", "reversebits", "firstbithigh", "firstbitlow"]).unwrap(),
                Rc::new([a]),
            ),
            13 => a.infix(self.rng.choice(["s+", "s-", "s*", "s<"]).unwrap(), b),
            14 => {
                Expr::Call(self.rng.choice(["quotient", "past_array", "nearest"]).unwrap(), Rc::new([a, b]))
            }
            15 => Expr::Call(self.rng.choice(["overflows", "is_nan"]).unwrap(), Rc::new([a])),
            _ => Expr::Choose(Rc::new([self.condition(), a, b])),
        }
    }

    fn condition(&mut self) -> Expr {
        let bits = Expr::Number(self.rng.choice([1, 2, 3, 5, 12]).unwrap());
        let depth = self.rng.u32(..2);
        self.expr(depth).infix("&", bits)
    }

    fn block(&mut self, depth: u32, jumps: Jumps) -> Vec<Stmt> {
        (0..self.rng.usize(1..4)).map(|_| self.statement(depth, jumps)).collect()
    }

    fn loop_body(&mut self, counter: usize, depth: u32, jumps: Jumps) -> Vec<Stmt> {
        let (outside, constants) = (self.readable.clone(), self.of(Memory::Constant));
        self.readable.retain(|variable| !constants.contains(variable));
        self.readable.push(counter);
        let body = self.block(depth - 1, jumps);
        self.readable = outside;
        body
    }

    fn statement(&mut self, depth: u32, jumps: Jumps) -> Stmt {
        let number = *self.rng.choice(&self.numbers).unwrap();
        match self.rng.u8(..if depth == 0 { 10 } else { 20 }) {
            0..=3 => self.whole_value().unwrap_or_else(|| self.assignment()),
            4..=5 => {
                let operations = [
                    "WaveActiveSum",
                    "WaveActiveSum",
                    "WaveActiveMax",
                    "WaveActiveCountBits",
                    "WaveActiveAnyTrue",
                ];
                Stmt::Wave(number, self.rng.choice(operations).unwrap(), self.expr(1))
            }
            6 => self.call(number).unwrap_or_else(|| self.assignment()),
            10..=13 => {
                let (condition, mut yes) = (self.condition(), self.block(depth - 1, jumps));
                match self.rng.u8(..4) {
                    0 if jumps.breaks => yes.push(Stmt::Break),
                    1 if jumps.continues => yes.push(Stmt::Continue),
                    2 if jumps.returns => yes.push(Stmt::Return(self.expr(1))),
                    _ => {}
                }
                Stmt::If(
                    condition,
                    yes,
                    if self.rng.bool() { self.block(depth - 1, jumps) } else { Vec::new() },
                )
            }
            14..=16 => {
                let (counter, most) = (self.local(UINT), self.rng.u32(1..7));
                let count = if self.rng.bool() {
                    Expr::Number(most)
                } else {
                    self.expr(0).infix("&", Expr::Number(7))
                };
                let body = self.loop_body(counter, depth, Jumps { breaks: true, continues: true, ..jumps });
                Stmt::Loop(
                    self.rng.choice([Loop::For, Loop::For, Loop::While, Loop::DoWhile]).unwrap(),
                    counter,
                    most,
                    count,
                    body,
                )
            }
            17 => {
                let key = self.local(UINT);
                let choose = Stmt::Assign(Place { variable: key, steps: Vec::new() }, Uint, self.condition());
                let mut body = vec![Stmt::Wave(number, "WaveActiveSum", self.expr(0))];
                body.extend(self.loop_body(key, depth, Jumps { breaks: true, continues: false, ..jumps }));
                Stmt::If(Expr::Number(1), vec![choose, Stmt::Waterfall(key, body)], Vec::new())
            }
            18..=19 => {
                let count = self.rng.usize(2..6);
                let cases = (0..count).map(|_| {
                    let mut case = if self.rng.u8(..5) == 0 {
                        Vec::new()
                    } else {
                        self.block(depth - 1, Jumps { breaks: true, ..jumps })
                    };
                    case.extend((self.rng.u8(..4) > 0).then_some(Stmt::Break));
                    case
                });
                let cases = cases.collect();
                Stmt::Switch(
                    self.index(count + 1, 0).infix("^", Expr::Lane.infix("&", Expr::Number(1))),
                    cases,
                )
            }
            _ => self.assignment(),
        }
    }

    fn assignment(&mut self) -> Stmt {
        let (to, Type::Scalar(scalar)) = self.place(&self.writable.clone(), 1, |_| false) else {
            unreachable!()
        };
        Stmt::Assign(to, scalar, self.expr(2))
    }

    /// A statement that sets a whole vector, matrix, array or struct.
    fn whole_value(&mut self) -> Option<Stmt> {
        let mut stops = self.rng.fork();
        let (to, ty) = self.place(&self.writable.clone(), 1, |_| stops.bool());
        // clang 22 cannot copy a struct out of a constant buffer.
        let has_struct = ty.holds(&|member| matches!(member, Type::Struct(..)));
        let can_give =
            |&variable: &usize| !has_struct || self.program.variables[variable].memory != Memory::Constant;
        let sources: Vec<usize> = self.readable.iter().copied().filter(can_give).collect();
        let [a, b] = [self.place_of(&sources, &ty)?, self.place_of(&sources, &ty)?];
        let is_local = |place: &Place| self.program.variables[place.variable].memory == Memory::Local;
        let can_pick = matches!(ty, Type::Scalar(_) | Type::Vector(..))
            || (matches!(ty, Type::Struct(..)) && is_local(&a) && is_local(&b));
        Some(match (self.rng.u8(..5), &ty) {
            (0, _) if can_pick => Stmt::Pick(to, self.condition(), [a, b]),
            (1..=2, &Type::Vector(Uint, count)) => {
                Stmt::Lanewise(to, self.rng.choice(["+", "*", "^"]).unwrap(), [a, b], count)
            }
            // For a matrix inside a struct, clang 22 emits invalid IR.
            (1, Type::Struct(..)) if ty.holds(&|member| matches!(member, Type::Matrix(..))) => {
                Stmt::Copy(to, a)
            }
            (1, Type::Struct(..) | Type::Vector(..) | Type::Matrix(..)) => Stmt::Splat(to, ty, self.expr(0)),
            _ => Stmt::Copy(to, a),
        })
    }

    fn call(&mut self, result: usize) -> Option<Stmt> {
        let helper = self.rng.choice(0..self.program.functions.len())?;
        self.calls_left = self.calls_left.checked_sub(1)?;
        let ty = self.program.variables[self.program.functions[helper].parameters[1]].ty.clone();
        let locals: Vec<usize> = self
            .writable
            .iter()
            .copied()
            .filter(|&variable| self.program.variables[variable].memory == Memory::Local)
            .collect();
        let place = self
            .place_of(&locals, &ty)
            .unwrap_or_else(|| Place { variable: self.local(ty), steps: Vec::new() });
        Some(Stmt::Call(result, helper, self.expr(1), place))
    }

    fn exchange(&mut self) -> Stmt {
        let (mut from, _) = self.place(&self.of(Memory::Shared), 0, |_| false);
        from.steps[0] = Step::Index(Expr::Lane.infix("^", Expr::Number(self.rng.u32(1..LANES as u32))));
        Stmt::Exchange(*self.rng.choice(&self.numbers).unwrap(), from)
    }
}
