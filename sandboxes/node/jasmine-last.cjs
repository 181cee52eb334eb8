// Jasmine is given this as its last spec file.
require('./jasmine.cjs')();
