package report

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/crdcel/crdcel/pkg/diag"
)

var (
	annotationText     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	annotationProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// Annotation returns a GitHub Actions workflow command. The level is error, warning or notice. The message repeats the
// position, because GitHub places only ten annotations of a level, and its log shows the message alone.
func Annotation(level string, at diag.Position, title, message string) string {
	var place string
	if at.File != "" {
		at.File = filepath.ToSlash(inRepository(at.File))
		place, message = "file="+annotationProperty.Replace(at.File)+",", at.String()+": "+message
	}
	if at.Line > 0 {
		place += fmt.Sprintf("line=%d,col=%d,", at.Line, max(at.Column, 1))
	}
	return fmt.Sprintf("::%s %stitle=%s::%s\n", level, place, annotationProperty.Replace(title), annotationText.Replace(message))
}

// inRepository returns a file's path from the root of its repository, or else as it is.
func inRepository(file string) string {
	absolute, err := filepath.Abs(file)
	if isNoFile := file == "<stdin>" || strings.HasPrefix(file, "git:"); err != nil || isNoFile {
		return file
	}
	if relative, err := filepath.Rel(repositoryRoot(absolute), absolute); err == nil && filepath.IsLocal(relative) {
		return relative
	}
	return file
}

// repositoryRoot returns the outermost checkout in the job's workspace that holds a file, or else the workspace. Outside a
// job it is the nearest checkout, or "".
func repositoryRoot(file string) string {
	workspace := os.Getenv("GITHUB_WORKSPACE")
	root, workspaceInfo := workspace, statOrNil(workspace)
	for dir := filepath.Dir(file); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		isCheckout := statOrNil(filepath.Join(dir, ".git")) != nil
		if isCheckout && workspace == "" {
			return dir
		}
		// A link may lead to the workspace under another name.
		isWorkspace := os.SameFile(statOrNil(dir), workspaceInfo)
		if isCheckout || isWorkspace && root == workspace {
			root = dir
		}
		if isWorkspace {
			return root
		}
	}
	return workspace
}

func statOrNil(path string) os.FileInfo {
	info, _ := os.Stat(path)
	return info
}
