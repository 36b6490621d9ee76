package pdf

import (
	"bytes"
	"context"
	"errors"
	"io"

	"github.com/pdfcpu/pdfcpu/pkg/api"
	"github.com/pdfcpu/pdfcpu/pkg/pdfcpu/model"
	"github.com/pdfcpu/pdfcpu/pkg/pdfcpu/types"

	"github.com/orangu/orangu/export/document"
	"github.com/orangu/orangu/internal/safe"
)

// addNavigation adds the links and bookmarks, which maroto cannot make within a document.
func addNavigation(w io.Writer, drawn []byte, sections []document.Section, pages []*page, starts []position) error {
	// In any other mode, pdfcpu makes a folder of its own in the user's home.
	settings, err := api.LoadConfiguration(api.ConfigurationOptions{Mode: api.ConfigurationModeStateless})
	if err != nil {
		return err
	}
	file, err := api.ReadContext(context.Background(), bytes.NewReader(drawn), settings)
	if err != nil {
		return err
	}
	catalog, err := file.Catalog()
	if err != nil {
		return err
	}
	tree, err := file.DereferenceDict(catalog["Pages"])
	if err != nil {
		return err
	}
	kids := tree.ArrayEntry("Kids")
	if len(kids) != len(pages) {
		return errors.New("the PDF has other pages than were laid out")
	}
	destinations := make([]types.Array, len(sections))
	for i, start := range starts {
		destinations[i] = types.Array{kids[start.page], types.Name("FitH"), types.Float((pageHeight - start.y + blockGap) / mmPerPoint)}
	}
	for i, page := range pages {
		dict, err := file.DereferenceDict(kids[i])
		if err != nil {
			return err
		}
		if len(page.links) > 0 {
			dict["Annots"] = annotations(page.links, destinations)
		}
	}
	if len(sections) > 0 {
		catalog["Outlines"], err = bookmarks(file, sections, destinations)
		if err != nil {
			return err
		}
	}
	file.PageCount = len(pages)
	return api.WriteContext(context.Background(), file, w)
}

func annotations(links []link, destinations []types.Array) types.Array {
	var all types.Array
	for _, l := range links {
		// A PDF measures in points from the bottom of the page.
		left, right := l.x/mmPerPoint, (l.x+l.width)/mmPerPoint
		bottom, top := (pageHeight-l.y-l.height)/mmPerPoint, (pageHeight-l.y)/mmPerPoint
		annotation := types.Dict{
			"Type":    types.Name("Annot"),
			"Subtype": types.Name("Link"),
			"Border":  types.NewIntegerArray(0, 0, 0),
			"Rect":    types.NewNumberArray(left, bottom, right, top),
		}
		if l.address == "" {
			annotation["Dest"] = destinations[l.section]
		} else {
			// The address has been through document.WebLink, so it needs no more escaping.
			annotation["A"] = types.Dict{"S": types.Name("URI"), "URI": types.StringLiteral(l.address)}
		}
		all = append(all, annotation)
	}
	return all
}

// bookmarks builds the tree that a viewer shows beside the pages, and returns its root.
func bookmarks(file *model.Context, sections []document.Section, destinations []types.Array) (types.Object, error) {
	root, err := newBookmark(file, types.Dict{"Type": types.Name("Outlines")})
	if err != nil {
		return nil, err
	}
	for i, section := range sections {
		title := types.NewHexLiteral([]byte(types.EncodeUTF16String(safe.Flat(section.Title))))
		next, err := newBookmark(file, types.Dict{"Title": title, "Dest": destinations[i]})
		if err != nil {
			return nil, err
		}
		if parent := root.last; section.Nested && parent != nil {
			parent.adopt(next)
			// A negative count shows the bookmark closed.
			parent.dict["Count"] = types.Integer(-parent.children)
		} else {
			root.adopt(next)
			root.dict["Count"] = types.Integer(root.children)
		}
	}
	return root.ref, nil
}

type bookmark struct {
	dict     types.Dict
	ref      types.IndirectRef
	children int
	last     *bookmark
}

func newBookmark(file *model.Context, dict types.Dict) (*bookmark, error) {
	ref, err := file.IndRefForNewObject(dict)
	if err != nil {
		return nil, err
	}
	return &bookmark{dict: dict, ref: *ref}, nil
}

// adopt appends a child bookmark. A PDF stores a bookmark's children as a doubly linked list.
func (b *bookmark) adopt(child *bookmark) {
	child.dict["Parent"] = b.ref
	if b.last == nil {
		b.dict["First"] = child.ref
	} else {
		b.last.dict["Next"] = child.ref
		child.dict["Prev"] = b.last.ref
	}
	b.dict["Last"] = child.ref
	b.last = child
	b.children++
}
