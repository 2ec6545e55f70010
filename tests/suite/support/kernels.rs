//! Random C kernels that pass three images through structs, arrays, helpers, branches and loops.

use fastrand::Rng;

const PRELUDE: &str = "
typedef struct image *Image;
typedef struct { int pad; Image p; Image q[2]; } Box;
typedef unsigned long Word;
typedef unsigned Halves __attribute__((vector_size(8)));
void use(int site, Image image);
void overwrite(Image *place);
void poke(void);
extern Image *kept;
static Image same(Image x) { return x; }
static Image pick(unsigned c, Image x, Image y) { return c ? x : y; }
static void set(Image *to, Image x) { *to = x; }
static void swap(Image *x, Image *y) { Image t = *x; *x = *y; *y = t; }
static Box make(Image x, Image y) { Box box = {0, x, {y, x}}; return box; }
static Image open(Box box) { Image x = box.q[0]; box.q[0] = box.p; return x; }
static Image turn(unsigned n, Image x, Image y) { return n ? turn(n - 1, y, x) : x; }
static void sink(unsigned n, Image *to, Image x) { Image own = x; if (n) sink(n - 1, &own, *to); *to = own; }
";

const LOCALS: &str =
    "Image x = a, y = b, z = c, all[3] = {a, b, c}, *r = &x; Box s = make(a, b), u = s, *t = &s;";

/// Each kernel is `void k<N>(Image a, Image b, Image c, unsigned n)`. Each `use` has a number of its own.
pub fn module(kernels: impl Iterator<Item = Rng>) -> String {
    let (mut text, mut sites) = (PRELUDE.to_owned(), 0);
    for (kernel, mut rng) in kernels.enumerate() {
        let wild = rng.bool();
        let mut writer = Writer { rng, kernel, helpers: 0, sites, wild };
        for helper in 0..3 {
            let (body, result) = (writer.statements(4, 1), writer.image(1));
            text += &format!(
                "static Image h{kernel}_{helper}(Image a, Image b, Image *far, unsigned n) {{ Image c = *far; {LOCALS}\n{body} *far = z; return {result}; }}\n"
            );
            writer.helpers += 1;
        }
        text += &format!(
            "void k{kernel}(Image a, Image b, Image c, unsigned n) {{ {LOCALS}\n{} }}\n",
            writer.statements(12, 2)
        );
        sites = writer.sites;
    }
    text
}

struct Writer {
    rng: Rng,
    kernel: usize,
    helpers: usize,
    sites: usize,
    /// Whether it uses what no compiler can see through.
    wild: bool,
}

impl Writer {
    fn one_of(&mut self, choices: &[&str]) -> String {
        self.rng.choice(choices).unwrap().to_string()
    }

    fn condition(&mut self) -> String {
        if self.rng.u8(..6) == 0 {
            self.one_of(&["0", "1"])
        } else {
            format!("(n >> {} & 1)", self.rng.u8(..5))
        }
    }

    fn place(&mut self) -> String {
        if self.wild && self.rng.u8(..6) == 0 {
            return self.one_of(&["all[n % 3]", "s.q[n & 1]", "*(Image *)((char *)all + n % 3 * sizeof x)"]);
        }
        self.one_of(&[
            "x",
            "y",
            "z",
            "*r",
            "all[0]",
            "all[2]",
            "s.p",
            "s.q[1]",
            "u.q[0]",
            "t->p",
            "t->q[0]",
            "*(Image *)((Word)&u + sizeof x)",
        ])
    }

    fn image(&mut self, depth: u32) -> String {
        if depth == 0 || self.rng.bool() {
            return if self.rng.u8(..3) == 0 { self.one_of(&["a", "b", "c"]) } else { self.place() };
        }
        let (x, y) = (self.image(depth - 1), self.image(depth - 1));
        match self.rng.u8(..9) {
            0 => format!("same({x})"),
            1 => format!("pick({}, {x}, {y})", self.condition()),
            2 => format!("open(make({x}, {y}))"),
            3 => format!("open({})", self.one_of(&["s", "*t"])),
            4 => format!("(Image)((Word)({x}) + 5 - 5)"),
            5 => format!("({{ Halves h = (Halves)(Word)({x}); (Image)((Word)h[1] << 32 | h[0]); }})"),
            6 if self.wild => format!("turn(n & 3, {x}, {y})"),
            _ if self.helpers > 0 => {
                let (helper, far) = (self.rng.usize(..self.helpers), self.place());
                format!("h{}_{helper}({x}, {y}, &{far}, n * 7 + 1)", self.kernel)
            }
            _ => x,
        }
    }

    fn statements(&mut self, count: usize, depth: u32) -> String {
        (0..count).map(|_| self.statement(depth) + "\n").collect()
    }

    fn statement(&mut self, depth: u32) -> String {
        let (place, other) = (self.place(), self.place());
        match self.rng.u8(..if self.wild { 20 } else { 17 }) {
            0..3 => format!("{place} = {};", self.image(2)),
            3 => format!("set(&{place}, {});", self.image(1)),
            4 => format!("swap(&{place}, &{other});"),
            5 => format!("r = &{place};"),
            6 => self.one_of(&["t = &u;", "t = &s;", "u = *t;", "s = make(y, z);", "n = n * 5 + 3;"]),
            7 => self.one_of(&[
                "__builtin_memmove(all + 1, all, 2 * sizeof x);",
                "__builtin_memcpy(s.q, all + 1, sizeof s.q);",
                "__builtin_memset(&u, 0, sizeof u);",
            ]),
            8 | 9 if depth > 0 => format!(
                "if ({}) {{ {} }} else {{ {} }}",
                self.condition(),
                self.statements(2, depth - 1),
                self.statements(1, depth - 1)
            ),
            10 if depth > 0 => format!(
                "for (unsigned i = n & 3; i--;) {{ {} if ({}) break; }}",
                self.statements(3, depth - 1),
                self.condition()
            ),
            17 => format!("sink(n & 3, &{place}, {other});"),
            18 => format!("for (Image *p = all; p != all + 2; ++p) *p = {};", self.one_of(&["p[1]", "z"])),
            19 => {
                if self.rng.bool() {
                    format!("overwrite(&{place});")
                } else {
                    format!("kept = &{place}; {other} = a; poke();")
                }
            }
            _ => {
                let image = self.image(1);
                self.sites += 1;
                format!("use({}, {image});", self.sites)
            }
        }
    }
}
