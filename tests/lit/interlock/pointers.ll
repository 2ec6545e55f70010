; LLVM's handle types, accesses through pointers, and convergence tokens.
; REQUIRES: llvm22
; RUN: %opt -passes='gpu-interlock,verify<gpu-interlock>' -S %s | FileCheck %s --implicit-check-not='call void @gpu.'

; CHECK:      store i32 1, ptr %plain
; CHECK-NEXT: call void @gpu.interlock.begin() [ "convergencectrl"(token %all) ]
; CHECK-NEXT: %old = load i32, ptr %field
; CHECK-NEXT: atomicrmw
; CHECK-NEXT: call void @gpu.interlock.end() [ "convergencectrl"(token %all) ]
define void @main() convergent "hlsl.shader"="pixel" {
  %all = call token @llvm.experimental.convergence.entry()
  %slot = alloca ptr
  %buffer = call target("dx.RawBuffer", i32, 1, 0) @llvm.dx.resource.handlefrombinding(i32 0, i32 0, i32 1, i32 0, ptr null)
  %rov = call target("dx.RawBuffer", i32, 1, 1) @llvm.dx.resource.handlefrombinding(i32 0, i32 1, i32 1, i32 0, ptr null)
  %plain = call ptr @llvm.dx.resource.getpointer(target("dx.RawBuffer", i32, 1, 0) %buffer, i32 0)
  %ordered = call ptr @llvm.dx.resource.getpointer(target("dx.RawBuffer", i32, 1, 1) %rov, i32 0)
  store ptr %ordered, ptr %slot
  %again = load ptr, ptr %slot
  %field = getelementptr i8, ptr %again, i32 4
  store i32 1, ptr %plain
  %old = load i32, ptr %field
  %sum = atomicrmw add ptr %ordered, i32 1 monotonic
  store i32 %old, ptr %plain
  ret void
}

; It is not marked as an entry point, and one is.
define void @unused() {
  %rov = call target("dx.RawBuffer", i32, 1, 1) @llvm.dx.resource.handlefrombinding(i32 0, i32 1, i32 1, i32 0, ptr null)
  %ordered = call ptr @llvm.dx.resource.getpointer(target("dx.RawBuffer", i32, 1, 1) %rov, i32 0)
  store i32 1, ptr %ordered
  ret void
}
