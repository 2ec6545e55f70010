; A compute shader gets no interlock, nor does a read-only buffer beside an ordered one.
; REQUIRES: llvm15
; RUN: %opt -passes='gpu-interlock,verify<gpu-interlock>' -S %s | not grep gpu.interlock
; RUN: sed 's/i32 8, i32 5/i32 8, i32 0/' %s | %opt -passes=gpu-interlock -S | not grep gpu.interlock
; RUN: sed 's/%%Buffer, ptr @table/%%Buffer, ptr @layers/' %s | %opt -passes=gpu-interlock -S | not grep gpu.interlock
; As a pixel shader that reads the ordered one, it gets one. So it does for an opcode that we do not know.
; RUN: sed 's/i32 8, i32 5/i32 8, i32 0/; s/%%Buffer, ptr @table/%%Buffer, ptr @layers/' %s > %t.ll
; RUN: %opt -passes=gpu-interlock -S %t.ll | grep -q 'call void @gpu.interlock.begin'
; RUN: sed 's/(i32 68,/(i32 999,/' %t.ll | %opt -passes=gpu-interlock -S | grep -q 'call void @gpu.interlock.begin'
target triple = "dxil-pc-shadermodel6.3-library"

%dx.types.Handle = type { ptr }
%dx.types.ResRet.i32 = type { i32, i32, i32, i32, i32 }
%Buffer = type { i32 }
%Ordered = type { i32 }
@table = external constant %Buffer
@layers = external constant %Ordered

declare %dx.types.Handle @dx.op.createHandleForLib.Buffer(i32, %Buffer)
declare %dx.types.ResRet.i32 @dx.op.bufferLoad.i32(i32, %dx.types.Handle, i32, i32)

define void @count() {
  %resource = load %Buffer, ptr @table
  %handle = call %dx.types.Handle @dx.op.createHandleForLib.Buffer(i32 160, %Buffer %resource)
  %value = call %dx.types.ResRet.i32 @dx.op.bufferLoad.i32(i32 68, %dx.types.Handle %handle, i32 0, i32 undef)
  ret void
}

!dx.resources = !{!0}
!dx.entryPoints = !{!6}
!0 = !{!1, !4, null, null}
!1 = !{!2}
!2 = !{i32 0, ptr @table, !"table", i32 0, i32 0, i32 1, i32 10, i32 0, !3}
!3 = !{i32 0, i32 5}
!4 = !{!5}
!5 = !{i32 0, ptr @layers, !"layers", i32 0, i32 0, i32 1, i32 10, i1 false, i1 false, i1 true, !3}
!6 = !{ptr @count, !"count", null, null, !7}
!7 = !{i32 8, i32 5, i32 4, !8}
!8 = !{i32 1, i32 1, i32 1}
