; RUN: %opt -passes='gpu-promote-bools<keep=host_>,verify<gpu-bools><keep=host_>' -S %s | FileCheck %s
; RUN: not %opt -passes='gpu-promote-bools<keep=host_>,verify<gpu-bools>' -disable-output %s 2>&1 | FileCheck %s --check-prefix=KEPT

; CHECK-DAG: %Pair = type { i8, i32 }
; CHECK-DAG: %dx.types.i32c = type { i32, i1 }
; CHECK-DAG: %dx.types.i32c.promoted = type { i32, i8 }
%Pair = type { i1, i32 }
%dx.types.i32c = type { i32, i1 }

; CHECK: @other = alias i8 (i8), ptr @flip
@other = alias i1 (i1), ptr @flip

; CHECK: declare void @memory(ptr sret(%Pair), ptr byval([2 x i8]))
; CHECK: declare void @host_flag(i1)
; CHECK: declare i1 @_Z11__spirv_Anyb(i1)
; KEPT: in function host_flag {{.*}}@host_flag holds or passes an i1
declare void @memory(ptr sret(%Pair), ptr byval([2 x i1]))
declare void @host_flag(i1)
declare i1 @_Z11__spirv_Anyb(i1)
declare %dx.types.i32c @dx.op.binaryWithCarryOrBorrow.i32(i32, i32, i32)

; CHECK:      define fastcc zeroext i8 @flip(i8 signext %b)
; CHECK-NEXT:   %1 = and i8 %b, 1
; CHECK-NEXT:   ret i8 %1
define fastcc zeroext i1 @flip(i1 signext returned %b) {
  ret i1 %b
}

; CHECK-LABEL: define void @calls(
; CHECK:      %v = load i8, ptr %p, align 1, !range [[RANGE:![0-9]+]]
; CHECK:      [[RAW:%.*]] = call i8 asm "", "=r,0"(i8 %v)
; CHECK-NEXT: [[CLEAN:%.*]] = and i8 [[RAW]], 1
; CHECK:      store i8 [[CLEAN]], ptr %p
; CHECK:      [[RANGE]] = !{i8 1, i8 2}
define void @calls(ptr %p) {
  %v = load i1, ptr %p, !range !{i1 true, i1 false}
  %r = call i1 asm "", "=r,0"(i1 %v)
  store i1 %r, ptr %p
  call void @host_flag(i1 %v)
  %sum = call %dx.types.i32c @dx.op.binaryWithCarryOrBorrow.i32(i32 44, i32 1, i32 2)
  store %dx.types.i32c %sum, ptr %p
  ret void
}
