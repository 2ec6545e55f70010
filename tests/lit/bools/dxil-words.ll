; DXIL keeps a bool in an i32. The function returns 0 if it reads back what it stored.
; REQUIRES: llvm19
; RUN: %opt -passes=gpu-legalize -S %s -o %t.ll && FileCheck %s --implicit-check-not=' i8' < %t.ll
; RUN: sed '/^target /d' %t.ll | lli
; CHECK: alloca [2 x i32]
; CHECK: store i32 0
target datalayout = "e-m:e-p:32:32-i1:32-i8:8-i16:16-i32:32-i64:64-f16:16-f32:32-f64:64-n8:16:32:64"
target triple = "dxilv1.5-unknown-shadermodel6.5-compute"

define i32 @main(i32 %one) {
  %seen = alloca [2 x i1]
  %set = icmp eq i32 %one, 1
  %first = getelementptr [2 x i1], ptr %seen, i32 0, i32 0
  %second = getelementptr [2 x i1], ptr %seen, i32 0, i32 %one
  store i1 false, ptr %first
  store i1 %set, ptr %second
  %a = load i1, ptr %first
  %b = load i1, ptr %second
  %same = icmp eq i1 %a, %b
  %wrong = zext i1 %same to i32
  ret i32 %wrong
}
