// Opens the record that a variable names, and returns the function that appends an entry to it.
// The file holds a key. It is read and the file removed before the code under test runs, and each line is signed with it.
// What is needed is taken now, because tests may mock `fs`, `crypto` or `JSON`.
const { createHmac } = require('crypto');
const { existsSync, openSync, readFileSync, unlinkSync, writeSync } = require('fs');
const { stringify } = JSON;

module.exports = function open(variable = 'SWESTREAM_RECORD') {
  const file = process.env[variable];
  // Tests start processes of their own, with the same options and variables.
  delete process.env[variable];
  if (!file || !existsSync(file)) return undefined;
  const key = readFileSync(file);
  const descriptor = openSync(file, 'a');
  unlinkSync(file);
  let count = 0;
  return (entry) => {
    const text = stringify(entry);
    writeSync(descriptor, `${createHmac('sha256', key).update(`${count++} ${text}`).digest('hex')} ${text}\n`);
  };
};
