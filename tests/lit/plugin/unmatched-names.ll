; A name that matches no function gets a warning, and the pass runs all the same.
; RUN: %opt -passes='gpu-resolve-resources<callee=plain;callee=plai;callee=use>,gpu-promote-bools<keep=pla;keep=lain>' -S %s -o %t.ll 2>&1 \
; RUN:   | FileCheck %s --implicit-check-not=warning
; RUN: FileCheck %s --check-prefix=IR < %t.ll

; CHECK: warning: gpu-resolve-resources: callee=plai matches no function{{$}}
; CHECK: warning: gpu-resolve-resources: callee=use matches no function; give the mangled name, as in _Z3useb
; CHECK: warning: gpu-promote-bools: keep=lain matches no function{{$}}

; IR: declare void @plain(i1)
; IR: declare void @_Z3useb(i8
declare void @plain(i1)
declare void @_Z3useb(i1)
