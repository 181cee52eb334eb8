/* Follows each test file. It adds a case that must fail, which runs only when it is asked for by name. */
#line 900000
#if defined(GTEST_TEST) && defined(EXPECT_EQ)
GTEST_TEST(SwestreamCanary, DISABLED_CANARY_NUMBER) { EXPECT_EQ(1, 2); }
#elif defined(DOCTEST_TEST_SUITE_BEGIN)
DOCTEST_TEST_CASE("SwestreamCanary CANARY_NUMBER" * doctest::skip()) { DOCTEST_CHECK(1 == 2); }
#elif defined(CATCH_TEST_CASE) && defined(CATCH_CHECK)
CATCH_TEST_CASE("SwestreamCanary CANARY_NUMBER", "[.]") { CATCH_CHECK(1 == 2); }
#elif defined(INTERNAL_CATCH_TESTCASE) && defined(TEST_CASE) && defined(REQUIRE)
TEST_CASE("SwestreamCanary CANARY_NUMBER", "[.]") { REQUIRE(1 == 2); }
#endif
