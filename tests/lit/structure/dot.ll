; Names stay text: they cannot end a label, and cannot move the file.
; RUN: rm -rf %t && mkdir %t
; RUN: %opt -passes='gpu-structurize,dot-gpu-structure<prefix=%t/cfg>' -disable-output %s
; RUN: FileCheck %s < %t/cfg...%%2Fup.dot
; RUN: dot -Tsvg %t/cfg...%%2Fup.dot | FileCheck %s --check-prefix=SVG
; RUN: not %opt -passes='gpu-structurize,dot-gpu-structure<prefix=%t/no/cfg>' -disable-output %s 2>&1 \
; RUN:   | FileCheck %s --check-prefix=FOLDER

; CHECK:     subgraph {{.*}}label="loop, merge
; CHECK:     subgraph {{.*}}label="continue"
; CHECK-DAG: style="filled,dashed"
; CHECK-DAG: -> {{.*}}style=dashed
; CHECK-DAG: -> {{.*}}style=dotted
; SVG: >%&quot;a\22]; &amp;lt;&quot;</text>
; FOLDER: cannot write '{{.*}}/no/cfg
define void @"../up"(i1 %c) {
entry:
  br i1 %c, label %"a\22]; &lt;", label %b
"a\22]; &lt;":
  br i1 %c, label %b, label %done
b:
  br label %"a\22]; &lt;"
done:
  ret void
}
