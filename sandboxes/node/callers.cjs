// The calls that led to the caller, the nearest first, without those in our own files.
module.exports = function callers() {
  const { prepareStackTrace, stackTraceLimit } = Error;
  Object.assign(Error, { prepareStackTrace: (_, frames) => frames, stackTraceLimit: 12 });
  const frames = new Error().stack.map((frame) => ({ file: frame.getFileName() || '', name: frame.getFunctionName() }));
  Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  return frames.filter(({ file }) => !file.startsWith(__dirname));
};
