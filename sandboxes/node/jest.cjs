// Makes process.exit throw in a test. jest passes such a call on without `this`, unlike its own.
'use strict';
const { exit } = process;

process.exit = function (code) {
  if (this === undefined) throw new Error(`process.exit(${code}) was called`);
  exit.call(process, code);
};
