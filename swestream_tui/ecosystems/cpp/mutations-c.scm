; What C adds to the mutations query of C++.

((expression_statement (call_expression function: (_) @callee)) @assertion
  (#match? @callee "^(TEST_(ASSERT|CHECK|FAIL)|(ck_|mu_|g_)?assert|mu_check|CU_ASSERT)\\w*$"))
