; REQUIRES: llvm19
; RUN: %opt -passes=gpu-promote-bools -S %s | FileCheck %s
; CHECK: declare range(i8 0, 1) i8 @f(i8 signext range(i8 -1, 0))
declare range(i1 0, 1) i1 @f(i1 signext range(i1 1, 0))
