// Renames what a package's tests declare or import under a name that its other files have taken.
// It reads the output of `go list -json`, and prints the new text of each test file as JSON, by path.
package main

import (
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"regexp"
	"sort"
	"strconv"
)

const suffix = "_ofTests"

var (
	positions   = token.NewFileSet()
	lastElement = regexp.MustCompile(`(\w+)(?:[./]v\d+)?"$`)
)

// A set of names. A method is written as Type.Method.
type names map[string]bool

// The text to insert at each position of a file.
type insertions map[token.Pos]string

func main() {
	var listed struct {
		Dir, ImportPath                              string
		GoFiles, CgoFiles, TestGoFiles, XTestGoFiles []string
	}
	check(json.NewDecoder(os.Stdin).Decode(&listed))
	sources := parse(listed.Dir, append(listed.GoFiles, listed.CgoFiles...))
	tests := parse(listed.Dir, listed.TestGoFiles)
	taken, imported := declared(sources), names{}
	for _, file := range sources {
		for _, spec := range file.Imports {
			imported[importName(spec)] = true
		}
	}
	clashes, methods := names{}, names{}
	for name := range declared(tests) {
		if method := filepath.Ext(name); method != "" && taken[name] {
			methods[method[1:]] = true
		} else if taken[name] || imported[name] {
			clashes[name] = true
		}
	}
	texts := map[string]string{}
	for path, file := range tests {
		edits := insertions{}
		edits.renameGlobals(file, clashes, taken)
		edits.renameMembers(file, methods, "")
		texts[path] = edits.apply(path)
	}
	for path, file := range parse(listed.Dir, listed.XTestGoFiles) {
		edits := insertions{}
		edits.renameMembers(file, methods, "")
		for _, spec := range file.Imports {
			if spec.Path.Value == strconv.Quote(listed.ImportPath) {
				edits.renameMembers(file, clashes, importName(spec))
			}
		}
		texts[path] = edits.apply(path)
	}
	check(json.NewEncoder(os.Stdout).Encode(texts))
}

func parse(folder string, files []string) map[string]*ast.File {
	parsed := map[string]*ast.File{}
	for _, name := range files {
		path := filepath.Join(folder, name)
		file, err := parser.ParseFile(positions, path, nil, 0)
		check(err)
		parsed[path] = file
	}
	return parsed
}

func declared(files map[string]*ast.File) names {
	found := names{}
	for _, file := range files {
		for name := range file.Scope.Objects {
			found[name] = true
		}
		for _, declaration := range file.Decls {
			if function, ok := declaration.(*ast.FuncDecl); ok && function.Recv != nil {
				found[firstName(function.Recv.List[0].Type)+"."+function.Name.Name] = true
			}
		}
	}
	return found
}

func firstName(node ast.Node) (name string) {
	ast.Inspect(node, func(part ast.Node) bool {
		if word, ok := part.(*ast.Ident); ok && name == "" {
			name = word.Name
		}
		return name == ""
	})
	return name
}

// An import without a name of its own is taken to be named after its path.
func importName(spec *ast.ImportSpec) string {
	if spec.Name != nil {
		return spec.Name.Name
	}
	if found := lastElement.FindStringSubmatch(spec.Path.Value); found != nil {
		return found[1]
	}
	return ""
}

// Renames the package-level names in `clashes`, and the imports whose names are `taken`. Fields and locals stay.
func (edits insertions) renameGlobals(file *ast.File, clashes, taken names) {
	imports := names{}
	for _, spec := range file.Imports {
		if name := importName(spec); taken[name] && spec.Name != nil {
			imports[name], edits[spec.Name.End()] = true, suffix
		} else if taken[name] {
			imports[name], edits[spec.Path.Pos()] = true, name+suffix+" "
		}
	}
	for _, word := range file.Unresolved {
		if clashes[word.Name] || imports[word.Name] {
			edits[word.End()] = suffix
		}
	}
	// The parser cannot tell a struct's field from a map's key, so the literal's own type decides.
	keys := map[ast.Expr]bool{}
	ast.Inspect(file, func(node ast.Node) bool {
		if literal, ok := node.(*ast.CompositeLit); ok {
			_, isMap := literal.Type.(*ast.MapType)
			_, isArray := literal.Type.(*ast.ArrayType)
			for _, element := range literal.Elts {
				if pair, ok := element.(*ast.KeyValueExpr); ok {
					keys[pair.Key] = isMap || isArray
				}
			}
		} else if word, ok := node.(*ast.Ident); ok && clashes[word.Name] {
			isValue, isKey := keys[word]
			isGlobal := word.Obj == file.Scope.Lookup(word.Name)
			if isGlobal && (isValue || !isKey && word.Obj != nil) {
				edits[word.End()] = suffix
			}
		}
		return true
	})
}

// Renames what is selected from the package `owner`. With no owner, it renames methods and all their uses.
func (edits insertions) renameMembers(file *ast.File, members names, owner string) {
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.SelectorExpr:
			left, isName := node.X.(*ast.Ident)
			if members[node.Sel.Name] && (owner == "" || isName && left.Name == owner) {
				edits[node.Sel.End()] = suffix
			}
		case *ast.FuncDecl:
			if members[node.Name.Name] && owner == "" && node.Recv != nil {
				edits[node.Name.End()] = suffix
			}
		}
		return true
	})
}

func (edits insertions) apply(path string) string {
	content, err := os.ReadFile(path)
	check(err)
	var places []token.Pos
	for place := range edits {
		places = append(places, place)
	}
	sort.Slice(places, func(i, j int) bool { return places[i] > places[j] })
	text := string(content)
	for _, place := range places {
		offset := positions.Position(place).Offset
		text = text[:offset] + edits[place] + text[offset:]
	}
	return text
}

func check(err error) {
	if err != nil {
		os.Stderr.WriteString(err.Error() + "\n")
		os.Exit(1)
	}
}
