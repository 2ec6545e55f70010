//! The syntax of generated programs, and their text. Every expression is a `uint`.

use std::fmt::{self, Display, Formatter, Write};
use std::rc::Rc;

pub use crate::support::vulkan::LANES;

/// Each holds a small `uint` exactly.
#[derive(Clone, Copy, PartialEq)]
pub enum Scalar {
    Uint,
    Float,
    Bool,
    Short,
    Long,
    Double,
    /// A bit-field of this width. Two fill a word, and a struct that has them has nothing else.
    Bits(u32),
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Layout {
    #[default]
    Dx,
    Vulkan,
    Gl,
    Scalar,
}

#[derive(Clone, PartialEq)]
pub enum Type {
    Scalar(Scalar),
    Vector(Scalar, usize),
    /// Of `uint`, by its rows and columns.
    Matrix(usize, usize),
    Array(Rc<Type>, usize),
    /// With its number.
    Struct(usize, Rc<[Type]>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Memory {
    Local,
    Static,
    /// These two have an element for each lane, and a lane touches only its own.
    Shared,
    Output,
    Input,
    Constant,
}

#[derive(Clone)]
pub struct Variable {
    pub ty: Type,
    pub memory: Memory,
}

#[derive(Clone)]
pub enum Step {
    Field(usize),
    /// The index is in range.
    Index(Expr),
    Cell(Expr, Expr),
}

#[derive(Clone)]
pub struct Place {
    pub variable: usize,
    pub steps: Vec<Step>,
}

#[derive(Clone)]
pub enum Expr {
    Number(u32),
    Lane,
    Read(Place),
    Infix(&'static str, Rc<[Expr; 2]>),
    Call(&'static str, Rc<[Expr]>),
    Choose(Rc<[Expr; 3]>),
}

#[derive(Clone)]
pub enum Loop {
    For,
    While,
    DoWhile,
}

#[derive(Clone)]
pub enum Stmt {
    Assign(Place, Scalar, Expr),
    Copy(Place, Place),
    /// `to = condition ? yes : no`, of any type.
    Pick(Place, Expr, [Place; 2]),
    /// `to = a op b`, lane by lane, with `b` in reverse.
    Lanewise(Place, &'static str, [Place; 2], usize),
    /// Every scalar of the place gets the value.
    Splat(Place, Type, Expr),
    Wave(usize, &'static str, Expr),
    /// The result, the helper, its `in` argument and its `inout` argument.
    Call(usize, usize, Expr, Place),
    If(Expr, Vec<Stmt>, Vec<Stmt>),
    /// The counter and the count of rounds.
    Loop(Loop, usize, u32, Expr, Vec<Stmt>),
    /// Runs the body once for the lanes of each value of the variable.
    Waterfall(usize, Vec<Stmt>),
    /// The last case is the default.
    Switch(Expr, Vec<Vec<Stmt>>),
    /// Between two barriers, reads what another lane has left in groupshared memory.
    Exchange(usize, Place),
    Break,
    Continue,
    Return(Expr),
}

#[derive(Clone)]
pub struct Function {
    /// An `in uint` and an `inout`; none for `main`.
    pub parameters: Vec<usize>,
    /// They start as zeros.
    pub locals: Vec<usize>,
    /// Gives groupshared memory its first values.
    pub prologue: Vec<Stmt>,
    pub body: Vec<Stmt>,
}

#[derive(Clone, Default)]
pub struct Program {
    pub layout: Layout,
    pub is_row_major: bool,
    pub structs: Vec<Type>,
    pub variables: Vec<Variable>,
    /// The last is `main`.
    pub functions: Vec<Function>,
}

impl Scalar {
    /// The bits of a `uint` that it keeps.
    pub fn mask(self) -> u32 {
        match self {
            Self::Uint | Self::Long => u32::MAX,
            Self::Float | Self::Double | Self::Short => 0xffff,
            Self::Bool => 1,
            Self::Bits(width) => (1 << width) - 1,
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Uint | Self::Bits(_) => "uint",
            Self::Float => "float",
            Self::Bool => "bool",
            Self::Short => "uint16_t",
            Self::Long => "uint64_t",
            Self::Double => "double",
        }
    }
}

impl Type {
    /// Its scalars, in order. Those of a matrix go column by column.
    pub fn scalars(&self) -> Vec<Scalar> {
        match self {
            Self::Scalar(scalar) => vec![*scalar],
            Self::Vector(scalar, count) => vec![*scalar; *count],
            Self::Matrix(rows, columns) => vec![Scalar::Uint; rows * columns],
            Self::Array(element, count) => element.scalars().repeat(*count),
            Self::Struct(_, fields) => fields.iter().flat_map(Self::scalars).collect(),
        }
    }

    pub fn holds(&self, test: &dyn Fn(&Self) -> bool) -> bool {
        match self {
            Self::Array(element, _) if element.holds(test) => true,
            Self::Struct(_, fields) if fields.iter().any(|field| field.holds(test)) => true,
            _ => test(self),
        }
    }

    pub fn member(&self, step: &Step) -> Self {
        match (self, step) {
            (Self::Struct(_, fields), Step::Field(field)) => fields[*field].clone(),
            (Self::Array(element, _), _) => (**element).clone(),
            (Self::Vector(scalar, _), _) => Self::Scalar(*scalar),
            _ => Self::Scalar(Scalar::Uint),
        }
    }

    fn declare(&self, name: &str) -> String {
        match self {
            Self::Scalar(Scalar::Bits(width)) => format!("uint {name} : {width}"),
            Self::Scalar(scalar) => format!("{} {name}", scalar.name()),
            Self::Vector(scalar, count) => format!("{}{count} {name}", scalar.name()),
            Self::Matrix(rows, columns) => format!("uint{rows}x{columns} {name}"),
            Self::Array(element, count) => element.declare(&format!("{name}[{count}]")),
            Self::Struct(number, _) => format!("S{number} {name}"),
        }
    }
}

impl Expr {
    pub fn infix(self, operator: &'static str, other: Self) -> Self {
        Self::Infix(operator, Rc::new([self, other]))
    }

    pub fn variable(variable: usize) -> Self {
        Self::Read(Place { variable, steps: Vec::new() })
    }
}

impl Display for Place {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        write!(out, "v{}", self.variable)?;
        self.steps.iter().try_for_each(|step| match step {
            Step::Field(field) => write!(out, ".f{field}"),
            Step::Index(index) => write!(out, "[{index}]"),
            Step::Cell(row, column) => write!(out, "[{row}][{column}]"),
        })
    }
}

impl Display for Expr {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match self {
            Self::Number(number) => write!(out, "{number}u"),
            Self::Lane => write!(out, "lane"),
            Self::Read(place) => write!(out, "(uint){place}"),
            Self::Infix(operator @ ("<" | "==" | "&&" | "||"), sides) => {
                write!(out, "(uint)({} {operator} {})", sides[0], sides[1])
            }
            Self::Infix(operator, sides) if operator.starts_with('s') => {
                write!(out, "(uint)((int){} {} (int){})", sides[0], &operator[1..], sides[1])
            }
            Self::Infix(operator, sides) => write!(out, "({} {operator} {})", sides[0], sides[1]),
            Self::Call(name, arguments) => {
                write!(out, "{name}({})", Vec::from_iter(arguments.iter().map(Self::to_string)).join(", "))
            }
            Self::Choose(parts) => write!(out, "({} ? {} : {})", parts[0], parts[1], parts[2]),
        }
    }
}

fn block(statements: &[Stmt]) -> String {
    format!(
        "{{\n{}}}",
        statements.iter().fold(String::new(), |text, statement| text + &format!("{statement}\n"))
    )
}

impl Display for Stmt {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match self {
            Self::Assign(to, scalar, value) => {
                write!(out, "{to} = ({})({value} & {}u);", scalar.name(), scalar.mask())
            }
            Self::Copy(to, from) => write!(out, "{to} = {from};"),
            Self::Pick(to, condition, [yes, no]) => write!(out, "{to} = {condition} ? {yes} : {no};"),
            Self::Lanewise(to, operator, [a, b], count) => {
                write!(out, "{to} = {a} {operator} {b}.{};", &"wzyx"[4 - count..])
            }
            Self::Splat(to, ty, value) => write!(out, "{to} = ({})({value} & 1u);", ty.declare("")),
            Self::Wave(to, "WaveActiveCountBits", value) => {
                write!(out, "v{to} = WaveActiveCountBits(({value} & 1u) != 0);")
            }
            Self::Wave(to, "WaveActiveAnyTrue", value) => {
                write!(out, "v{to} = WaveActiveAnyTrue(({value} & 3u) == 0);")
            }
            Self::Wave(to, operation, value) => write!(out, "v{to} = {operation}({value});"),
            Self::Call(to, helper, value, place) => write!(out, "v{to} = helper{helper}({value}, {place});"),
            Self::If(condition, yes, no) => write!(out, "if ({condition}) {} else {}", block(yes), block(no)),
            Self::Loop(kind, counter, most, count, body) => {
                let (test, body) = (format!("v{counter} < min({most}u, {count})"), block(body));
                match kind {
                    Loop::For => write!(out, "for (v{counter} = 0; {test}; v{counter}++) {body}"),
                    Loop::While => write!(
                        out,
                        "v{counter} = -1; while (true) {{ v{counter}++; if (!({test})) break; {body} }}"
                    ),
                    Loop::DoWhile => write!(out, "v{counter} = 0; do {body} while (v{counter}++, {test});"),
                }
            }
            Self::Waterfall(key, body) => {
                write!(out, "for (;;) if (v{key} == WaveActiveMin(v{key})) {{ {} break; }}", block(body))
            }
            Self::Switch(selector, cases) => {
                let mut text = String::new();
                for (number, case) in cases.iter().enumerate() {
                    let label = if number + 1 == cases.len() {
                        "default".to_owned()
                    } else {
                        format!("case {number}")
                    };
                    writeln!(text, "{label}: {}", block(case))?;
                }
                write!(out, "switch ({selector}) {{\n{text}}}")
            }
            Self::Exchange(to, from) => {
                write!(
                    out,
                    "GroupMemoryBarrierWithGroupSync(); v{to} = (uint){from}; GroupMemoryBarrierWithGroupSync();"
                )
            }
            Self::Break => write!(out, "break;"),
            Self::Continue => write!(out, "continue;"),
            Self::Return(value) => write!(out, "return {value};"),
        }
    }
}

/// Each computes what C++ leaves undefined, and then tests for that.
const EDGES: &str = "
uint quotient(uint a, uint b) { uint result = a / (b & 3); return (b & 3) == 0 ? 7 : result; }
uint past_array(uint a, uint b) { uint pair[2] = {a, ~a}; uint result = pair[b & 3]; return (b & 3) < 2 ? result : 5; }
uint overflows(uint a) { int sum = (int)a + 0x7fffffff; return sum < (int)a; }
uint nearest(uint a, uint b) {
  float distance = asfloat(0x7f800000u);
  if (a & 1) distance = min(distance, (float)(b & 255));
  return isinf(distance) ? 999 : (uint)distance;
}
uint is_nan(uint a) { return isnan(asfloat(0x7f800000u | (a & 1) << 22)); }
";

impl Display for Program {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        writeln!(out, "{}{EDGES}", if self.is_row_major { "#pragma pack_matrix(row_major)" } else { "" })?;
        for ty in &self.structs {
            let Type::Struct(number, fields) = ty else { unreachable!() };
            let fields = fields.iter().enumerate().map(|(field, ty)| ty.declare(&format!("f{field}")) + "; ");
            writeln!(out, "struct S{number} {{ {}}};", String::from_iter(fields))?;
        }
        let declare = |variable: usize| self.variables[variable].ty.declare(&format!("v{variable}"));
        let zero = |variable: usize| {
            format!("{} = ({})0;", declare(variable), self.variables[variable].ty.declare(""))
        };
        let of = |memory| {
            (0..self.variables.len()).filter(move |&variable| self.variables[variable].memory == memory)
        };
        writeln!(
            out,
            "cbuffer Constants : register(b0) {{ {}}};",
            String::from_iter(of(Memory::Constant).map(|member| declare(member) + "; "))
        )?;
        for (variable, binding) in of(Memory::Input).chain(of(Memory::Output)).zip(1..) {
            let Variable { ty: Type::Array(element, _), memory } = &self.variables[variable] else {
                unreachable!()
            };
            let (class, register) = if *memory == Memory::Input { ("", 't') } else { ("RW", 'u') };
            writeln!(
                out,
                "{class}StructuredBuffer<{}> v{variable} : register({register}{binding});",
                element.declare("")
            )?;
        }
        of(Memory::Shared).try_for_each(|variable| writeln!(out, "groupshared {};", declare(variable)))?;
        of(Memory::Static).try_for_each(|variable| writeln!(out, "static {};", declare(variable)))?;
        writeln!(out, "static uint lane;")?;
        for (number, function) in self.functions.iter().enumerate() {
            match function.parameters[..] {
                [value, place] => {
                    writeln!(out, "uint helper{number}({}, inout {}) {{", declare(value), declare(place))?
                }
                _ => writeln!(
                    out,
                    "[numthreads({LANES}, 1, 1)] void main(uint index : SV_GroupIndex) {{\nlane = index;"
                )?,
            }
            function.locals.iter().try_for_each(|&variable| writeln!(out, "{}", zero(variable)))?;
            let end = if function.parameters.is_empty() { "" } else { "return 0;" };
            writeln!(out, "{}\n{}\n{end}}}", block(&function.prologue), block(&function.body))?;
        }
        Ok(())
    }
}
