; LLVM's own handles, with a binding that reaches its creation through a slot, as at -O0.
; REQUIRES: llvm22
; RUN: %opt -passes='gpu-normalize-handles<strict>,verify<gpu-handles>' -S %s | FileCheck %s
%Buffer = type { target("dx.RawBuffer", i32, 1, 0) }

; CHECK-NOT:  alloca %Buffer
; CHECK:      %space = alloca i32
; CHECK:      %index = select i1 %c, i32 0, i32 %i
; CHECK-NEXT: [[MARKED:%.*]] = call i32 @llvm.dx.resource.nonuniformindex(i32 %index)
; CHECK-NEXT: %h = call {{.*}}handlefrombinding{{.*}}(i32 3, i32 1, i32 8, i32 [[MARKED]], ptr null)
; CHECK-NEXT: getpointer{{.*}} %h, i32 0)
define void @f(i1 %c, i32 %i) {
  %buffer = alloca %Buffer
  %this.addr = alloca ptr
  %space = alloca i32
  store i32 3, ptr %space
  %s = load i32, ptr %space
  %a = call target("dx.RawBuffer", i32, 1, 0) @llvm.dx.resource.handlefrombinding(i32 %s, i32 1, i32 8, i32 0, ptr null)
  %any = call i32 @llvm.dx.resource.nonuniformindex(i32 %i)
  %b = call target("dx.RawBuffer", i32, 1, 0) @llvm.dx.resource.handlefrombinding(i32 3, i32 1, i32 8, i32 %any, ptr null)
  %h = select i1 %c, target("dx.RawBuffer", i32, 1, 0) %a, target("dx.RawBuffer", i32, 1, 0) %b
  store ptr %buffer, ptr %this.addr
  %this = load ptr, ptr %this.addr
  store target("dx.RawBuffer", i32, 1, 0) %h, ptr %this
  %loaded = load target("dx.RawBuffer", i32, 1, 0), ptr %buffer
  %place = call ptr @llvm.dx.resource.getpointer(target("dx.RawBuffer", i32, 1, 0) %loaded, i32 0)
  ret void
}
