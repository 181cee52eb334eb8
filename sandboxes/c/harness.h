/* Goes before each test source. The functions are weak, since a helper may be linked into what is no test program. */
#ifdef __cplusplus
extern "C" {
#endif
__attribute__((weak)) int swestream_case_begins(const char *);
__attribute__((weak)) void swestream_case_ends(const char *);
__attribute__((weak)) int swestream_canary_is_due(void);
__attribute__((weak)) int swestream_tests_end(int);
#ifdef __cplusplus
}
#endif
#define SWESTREAM_BEGINS(name) (!swestream_case_begins || swestream_case_begins(name))
#define SWESTREAM_ENDS(name) (swestream_case_ends ? swestream_case_ends(name) : (void)0)
#define SWESTREAM_CANARY (swestream_canary_is_due && swestream_canary_is_due())
#define SWESTREAM_EXIT(status) exit(swestream_tests_end ? swestream_tests_end(status) : (status))
