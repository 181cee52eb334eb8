// The last of vitest's set-up files on Node.js.
import { createRequire } from 'module';

createRequire(import.meta.url)('./vitest-canary.cjs')(globalThis.__vitest_index__);
