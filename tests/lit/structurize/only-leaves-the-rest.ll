; Stock LLVM compiles what has no structured form, so under `only=cycles` that is no error.
; RUN: %opt -passes='gpu-structurize<only=cycles>' -pass-remarks-missed=gpu -S %s 2>&1 | FileCheck %s
; RUN: not %opt -passes='gpu-structurize<only=irreducible>' -S %s 2>&1 | FileCheck %s --check-prefix=ERROR

; CHECK:     irreducible control flow is left to the back end: %entry ends in indirectbr
; CHECK-NOT: !gpu.
; ERROR:     error: {{.*}} %entry ends in indirectbr, which has no structured form
define void @computed_goto(ptr %to) {
entry:
  indirectbr ptr %to, [label %ping, label %pong]
ping:
  br label %pong
pong:
  br label %ping
}
