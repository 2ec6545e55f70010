// Edges say when they are taken, and blocks which lines of the source they hold.
// REQUIRES: clang
// RUN: rm -rf %t && mkdir %t
// RUN: clang -target spir64 -O0 -gline-tables-only -fno-discard-value-names -S -emit-llvm %s -o - \
// RUN:   | %opt -passes='gpu-structurize,dot-gpu-structure<prefix=%t/cfg>' -disable-output
// RUN: FileCheck %s < %t/cfg.pick.dot

void step(int);

void pick(int kind, int flag) {
  switch (kind) {
  case -3:
    // CHECK-DAG: [[FIRST:b[0-9]+]] [label="%sw.bb\nlines [[#@LINE+1]]-[[#@LINE+2]]"
    step(1);
    break;
  case 7:
    // CHECK-DAG: [[SECOND:b[0-9]+]] [label="%sw.bb1\nline [[#@LINE+1]]"
    if (flag)
      // CHECK-DAG: [[THEN:b[0-9]+]] [label="%if.then\nline [[#@LINE+1]]"
      step(2);
  }
}

// CHECK-DAG: b0 -> [[FIRST]] [label="-3"]
// CHECK-DAG: b0 -> [[SECOND]] [label="7"]
// CHECK-DAG: b0 -> {{b[0-9]+}} [label="default"]
// CHECK-DAG: [[SECOND]] -> [[THEN]] [label="true"]
// CHECK-DAG: [[SECOND]] -> {{b[0-9]+}} [label="false"]
