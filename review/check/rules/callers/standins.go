package callers

// An import of a removed Python module fails only if nothing else provides the same name.

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/orangu/orangu/review/check/internal/requirements"
)

// standardModules are the public names of Python's sys.stdlib_module_names, from version 3.11 on.
var standardModules = strings.Fields(`
	abc aifc annotationlib antigravity argparse array ast asynchat asyncio asyncore atexit audioop base64 bdb binascii
	bisect builtins bz2 cProfile calendar cgi cgitb chunk cmath cmd code codecs codeop collections colorsys compileall
	compression concurrent configparser contextlib contextvars copy copyreg crypt csv ctypes curses dataclasses
	datetime dbm decimal difflib dis distutils doctest email encodings ensurepip enum errno faulthandler fcntl filecmp
	fileinput fnmatch fractions ftplib functools gc genericpath getopt getpass gettext glob graphlib grp gzip hashlib
	heapq hmac html http idlelib imaplib imghdr imp importlib inspect io ipaddress itertools json keyword lib2to3
	linecache locale logging lzma mailbox mailcap marshal math mimetypes mmap modulefinder msilib msvcrt
	multiprocessing netrc nis nntplib nt ntpath nturl2path numbers opcode operator optparse os ossaudiodev pathlib pdb
	pickle pickletools pipes pkgutil platform plistlib poplib posix posixpath pprint profile pstats pty pwd py_compile
	pyclbr pydoc pydoc_data pyexpat queue quopri random re readline reprlib resource rlcompleter runpy sched secrets
	select selectors shelve shlex shutil signal site smtpd smtplib sndhdr socket socketserver spwd sqlite3 sre_compile
	sre_constants sre_parse ssl stat statistics string stringprep struct subprocess sunau symtable sys sysconfig syslog
	tabnanny tarfile telnetlib tempfile termios textwrap this threading time timeit tkinter token tokenize tomllib
	trace traceback tracemalloc tty turtle turtledemo types typing unicodedata unittest urllib uu uuid venv warnings
	wave weakref webbrowser winreg winsound wsgiref xdrlib xml xmlrpc zipapp zipfile zipimport zlib zoneinfo`)

// standIns finds what else could provide the name of a removed module.
type standIns struct {
	head *project
	// required returns the packages that the project's manifests name.
	required func() requirements.Names
	// offers caches what each package's __init__.py might define.
	offers map[string]offer
}

func newStandIns(head *project) standIns {
	return standIns{head: head, required: sync.OnceValue(head.pythonRequirements), offers: map[string]offer{}}
}

// mayReplace reports whether an import of the removed file may still succeed.
func (s standIns) mayReplace(file string) bool {
	if s.head.imports.MayBeNamespace(file) {
		return true
	}
	module := strings.TrimSuffix(strings.TrimSuffix(file, ".py"), "/__init__")
	name := path.Base(module)
	marker := path.Join(path.Dir(module), "__init__.py")
	if _, isInPackage := slices.BinarySearch(s.head.paths, marker); isInPackage {
		return s.offerOf(marker).mayDefine(definition{name: name})
	}
	// Removing a file that shadows a standard or installed module is a fix, and the import then finds that module.
	return slices.Contains(standardModules, name) || s.required().Provide(name)
}

func (s standIns) offerOf(marker string) offer {
	offered, isRead := s.offers[marker]
	if isRead {
		return offered
	}
	offered = offerOfAnything
	if file, ok := s.head.read(marker); ok {
		offered = pythonOffer(file)
	}
	s.offers[marker] = offered
	return offered
}

func (p *project) pythonRequirements() requirements.Names {
	names := requirements.Names{}
	for _, file := range p.paths {
		if requirements.IsManifest(file) {
			names.Add(file, p.setting(file))
		}
	}
	return names
}
