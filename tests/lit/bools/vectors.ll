; RUN: %opt -passes='gpu-promote-bools,verify<gpu-bools>' -S %s | FileCheck %s
; RUN: %opt -passes='gpu-promote-bools<vectors=widen>,verify<gpu-bools>' -S %s | FileCheck %s --check-prefix=WIDEN

; CHECK: @masks = global { i32, i16, <3 x i8>, i8 } { i32 1, i16 0, <3 x i8> zeroinitializer, i8 2 }
; WIDEN: @masks = global { i32, <16 x i8>, <20 x i8>, <2 x i8> } {{.*}} <2 x i8> <i8 0, i8 1> }
@masks = global { i32, <16 x i1>, <20 x i1>, <2 x i1> } { i32 1, <16 x i1> zeroinitializer, <20 x i1> zeroinitializer, <2 x i1> <i1 false, i1 true> }

; A poisoned lane must not poison its neighbours. Bytes before the first vector stay where they are.
; CHECK: define void @put(<2 x i8> %v)
; CHECK: freeze <2 x i1>
; CHECK: store i8
; WIDEN: store <2 x i8> %v
define void @put(<2 x i1> %v) {
  %last = getelementptr { i32, <16 x i1>, <20 x i1>, <2 x i1> }, ptr @masks, i32 0, i32 3
  store <2 x i1> %v, ptr %last
  %byte = getelementptr i8, ptr @masks, i32 2
  store i16 0, ptr %byte
  ret void
}

; CHECK-LABEL: @lane(
; CHECK: %p = getelementptr i8, ptr {{%.*}}, i32 %i
define ptr @lane(ptr %base, i32 %i) {
  %p = getelementptr <8 x i1>, ptr %base, i32 1, i32 %i
  ret ptr %p
}
