; REQUIRES: llvm15
; RUN: %opt -passes=gpu-inline-helpers -S %s -o %t.ll && FileCheck %s --implicit-check-not=define < %t.ll
; RUN: %opt -passes=gpu-inline-helpers -S %t.ll | diff - <(%opt -S %t.ll)
; A library keeps all, and so does a module without an entry point.
; RUN: sed 's/-compute"$/-library"/' %s > %t.ll && %opt -passes=gpu-inline-helpers -S %t.ll | diff - <(%opt -S %t.ll)
; RUN: sed 's/"hlsl.shader"="compute"//' %s > %t.ll && %opt -passes=gpu-inline-helpers -S %t.ll | diff - <(%opt -S %t.ll)
target triple = "spirv64-unknown-vulkan-compute"

declare void @use(i32)

define void @unused(ptr %out) {
  ret void
}

define void @takes_a_pointer(ptr %out) noinline {
  store i32 7, ptr %out
  ret void
}

; CHECK: define internal i32 @plain(
define i32 @plain(i32 %x) noinline {
  ret i32 %x
}

; CHECK: define void @main(
; CHECK-NEXT: %y = call i32 @plain(i32 7)
define void @main() "hlsl.shader"="compute" {
  %slot = alloca i32
  call void @takes_a_pointer(ptr %slot)
  %x = load i32, ptr %slot
  %y = call i32 @plain(i32 %x)
  call void @use(i32 %y)
  ret void
}
