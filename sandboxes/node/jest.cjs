// Makes process.exit throw in a test. Only jest's own calls have the real `process` as `this`.
'use strict';
const { exit } = process;

process.exit = function (code) {
  if (this !== process) throw new Error(`process.exit(${code}) was called`);
  exit.call(process, code);
};
