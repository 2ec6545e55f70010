; UNSUPPORTED: llvm20
; RUN: not %opt -passes='gpu-structurize<form=spv>' -disable-output %s 2>&1 | FileCheck %s
; CHECK: form=spv needs the llvm.spv merge intrinsics of LLVM 20 or later; this is LLVM 1{{[4-9]}}
define void @f() {
  ret void
}
