//! The tracker against programs that run, and against inlining followed by SROA.

use std::collections::{BTreeSet, HashMap};

use fastrand::Rng;

use crate::support::tools::{assert_unchanged, compile_c, execute, messages, opt};
use crate::support::{cases, fail, kernels};

const KERNELS: usize = 30;
const PASS: &str = "gpu-resolve-resources<callee=use>";

fn runtime() -> String {
    let calls: String = (0..KERNELS)
        .map(|k| {
            format!("void k{k}(void *, void *, void *, unsigned); k{k}(names[0], names[1], names[2], n);\n")
        })
        .collect();
    compile_c(&format!(
        "int printf(const char *, ...); void **kept; char names[4][2] = {{\"a\", \"b\", \"c\", \"d\"}};
        void use(int site, char *image) {{ printf(\"%d %s\\n\", site, image ? image : \"null\"); }}
        void overwrite(void **place) {{ *place = names[3]; }}
        void poke(void) {{ *kept = names[3]; }}
        int main(void) {{ for (unsigned n = 0; n < 32; ++n) {{ {calls} }} return 0; }}"
    ))
}

/// The sources of each site, such as `a` and `null`. A site with an unknown answer is left out.
fn answers(source: &str) -> HashMap<String, BTreeSet<String>> {
    let printed = messages("print<gpu-resources><callee=use>", source);
    let answers: Vec<&str> = printed.lines().map(|line| line.split_once(" = ").unwrap().1).collect();
    let last_word = |text: &str| text.rsplit([' ', '%']).next().unwrap().to_owned();
    let known = answers.chunks(2).filter(|pair| !pair[1].starts_with("unknown"));
    known.map(|pair| (last_word(pair[0]), pair[1].split(", ").map(last_word).collect())).collect()
}

/// The operands of each site whose every copy takes a kernel's argument or null directly.
fn direct_operands(source: &str) -> HashMap<String, BTreeSet<String>> {
    let mut sites: HashMap<String, BTreeSet<String>> = HashMap::new();
    for function in source.split("\ndefine ") {
        let is_kernel = function.lines().next().unwrap().contains(" @k");
        for call in function.lines().filter(|line| line.contains("call void @use(")) {
            let (site, image) = call.split_once(')').unwrap().0.split_once(", ").unwrap();
            let image = if is_kernel { image.rsplit([' ', '%']).next().unwrap() } else { "hidden" };
            sites.entry(site.rsplit(' ').next().unwrap().to_owned()).or_default().insert(image.to_owned());
        }
    }
    sites.retain(|_, images| images.iter().all(|image| ["a", "b", "c", "null"].contains(&image.as_str())));
    sites
}

#[test]
fn answers_hold_at_run_time_and_match_inlining() {
    let runtime = runtime();
    let (mut observed, mut by_inlining, mut by_us) = (0, 0, 0);
    for mut rng in cases("resources", 2) {
        let source = compile_c(&kernels::module((0..KERNELS).map(|_| rng.fork())));
        let (before, known) = (execute(&source, &runtime), answers(&source));
        for (site, image) in before.lines().map(|line| line.split_once(' ').unwrap()) {
            observed += usize::from(known.contains_key(site));
            if known.get(site).is_some_and(|sources| !sources.contains(image)) {
                fail(&source, &format!("site {site} got {image}, not one of {:?}", known[site]));
            }
        }

        let resolved = opt(&format!("{PASS},verify<gpu-resources><callee=use>"), &source);
        assert!(direct_operands(&resolved).len() > direct_operands(&source).len());
        if execute(&resolved, &runtime) != before {
            fail(&source, "it behaves differently");
        }
        assert_unchanged(PASS, &resolved);

        let forced = source.replace("nounwind uwtable", "alwaysinline nounwind uwtable");
        for (site, images) in direct_operands(&opt("cgscc(inline),function(sroa,sroa)", &forced)) {
            by_inlining += 1;
            by_us += usize::from(known.get(&site).is_some_and(|sources| sources.is_subset(&images)));
        }
    }
    println!(
        "{by_us} of the {by_inlining} sites that inlining and SROA resolve; {observed} uses were checked"
    );
    assert!(by_inlining > 50 && by_us * 100 >= by_inlining * 95, "{by_us} of {by_inlining}");
}

/// A kernel that moves three images between the lanes of vectors, by masks that are known, loaded or computed.
fn vector_kernel(rng: &mut Rng, kernel: usize) -> String {
    let mut text = format!("define void @k{kernel}(i64 %a, i64 %b, i64 %c, i32 %n) {{\n%slot = alloca i8\n");
    let (mut vectors, mut masks) =
        (vec!["zeroinitializer".to_owned()], vec!["<i1 1, i1 0, i1 0, i1 1>".to_owned()]);
    for step in 0..24 {
        let [x, y] = [0; 2].map(|_| rng.choice(&vectors[vectors.len().saturating_sub(3)..]).unwrap().clone());
        let [mask, other] = [0; 2].map(|_| rng.choice(&masks).unwrap().clone());
        let (lane, bits, image) = (rng.u8(..4), rng.u8(..16), rng.choice(["%a", "%b", "%c"]).unwrap());
        let (v, m) = (format!("%v{step}"), format!("%m{step}"));
        let code = match rng.u8(..14) {
            0..4 => format!("{v} = insertelement <4 x i64> {x}, i64 {image}, i32 {lane}"),
            4..7 => format!("{v} = select <4 x i1> {mask}, <4 x i64> {x}, <4 x i64> {y}"),
            7 => format!(
                "{v} = shufflevector <4 x i64> {x}, <4 x i64> {y}, <4 x i32> <i32 {lane}, i32 6, i32 1, i32 4>"
            ),
            8 => format!(
                "{v} = {} <4 x i64> {x}, <i64 0, i64 -1, i64 0, i64 {lane}>",
                rng.choice(["add", "and", "or"]).unwrap()
            ),
            9 => format!(
                "store i8 {bits}, ptr %slot\n%w{step} = load <8 x i1>, ptr %slot\n\
                          {m} = shufflevector <8 x i1> %w{step}, <8 x i1> undef, <4 x i32> <i32 0, i32 1, i32 2, i32 3>"
            ),
            10 => format!("%w{step} = trunc i32 %n to i4\n{m} = bitcast i4 %w{step} to <4 x i1>"),
            11 => format!("{m} = icmp eq <4 x i64> {x}, {y}"),
            12 => format!("{m} = xor <4 x i1> {mask}, {other}"),
            _ => format!("%w{step} = sext <4 x i1> {mask} to <4 x i64>\n{v} = and <4 x i64> {x}, %w{step}"),
        };
        text += &format!("{code}\n");
        if code.contains(&format!("{m} =")) {
            masks.push(m);
        } else {
            let site = kernel * 100 + step;
            text += &format!("%e{step} = extractelement <4 x i64> {v}, i32 {}\n", rng.u8(..4));
            text += &format!("call void @use(i32 {site}, i64 %e{step})\n");
            vectors.push(v);
        }
    }
    text + "ret void\n}\n"
}

#[test]
fn operands_from_vectors_keep_their_values() {
    let calls: String = (0..KERNELS)
        .map(|k| format!("void k{k}(long, long, long, int); k{k}(1001, 2002, 3003, n);\n"))
        .collect();
    let runtime = compile_c(&format!(
        "int printf(const char *, ...); void use(int site, long image) {{ printf(\"%d %ld\\n\", site, image); }}
        int main(void) {{ for (int n = 0; n < 16; ++n) {{ {calls} }} return 0; }}"
    ));
    for mut rng in cases("vectors", 2) {
        let source: String = (0..KERNELS).map(|kernel| vector_kernel(&mut rng, kernel)).collect();
        let source = source + "declare void @use(i32, i64)\n";
        let resolved = opt(PASS, &source);
        assert!(
            resolved.lines().filter(|line| line.contains("@use(") && line.ends_with(" %a)")).count() > 10
        );
        if execute(&resolved, &runtime) != execute(&source, &runtime) {
            fail(&source, "it behaves differently");
        }
    }
}
