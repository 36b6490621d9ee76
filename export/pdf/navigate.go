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

// navigable adds the links and bookmarks, which maroto cannot make within a document.
func navigable(w io.Writer, drawn []byte, d *document.Document, pages []*page, starts []int) error {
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
	kids := tree.ArrayEntry("Kids")
	if err != nil || len(kids) != len(pages) {
		return errors.Join(errors.New("the PDF has other pages than were laid out"), err)
	}
	destination := func(section int) types.Array {
		return types.Array{kids[starts[section]], types.Name("FitH"), types.Float(pageHeight / mmPerPoint)}
	}
	for i, page := range pages {
		dict, err := file.DereferenceDict(kids[i])
		if err != nil {
			return err
		}
		if len(page.links) > 0 {
			dict["Annots"] = annotations(page.links, destination)
		}
	}
	if len(d.Sections) > 0 {
		if catalog["Outlines"], err = outline(file, d.Sections, destination); err != nil {
			return err
		}
	}
	file.PageCount = len(pages)
	return api.WriteContext(context.Background(), file, w)
}

func annotations(links []link, destination func(int) types.Array) (all types.Array) {
	for _, l := range links {
		annotation := types.Dict{
			"Type": types.Name("Annot"), "Subtype": types.Name("Link"), "Border": types.NewIntegerArray(0, 0, 0),
			"Rect": types.NewNumberArray(l.x/mmPerPoint, (pageHeight-l.y-l.height)/mmPerPoint, (l.x+l.width)/mmPerPoint, (pageHeight-l.y)/mmPerPoint),
		}
		if l.address == "" {
			annotation["Dest"] = destination(l.section)
		} else {
			annotation["A"] = types.Dict{"S": types.Name("URI"), "URI": types.StringLiteral(l.address)} // WebLink leaves nothing to escape
		}
		all = append(all, annotation)
	}
	return all
}

func outline(file *model.Context, sections []document.Section, destination func(int) types.Array) (types.Object, error) {
	type item struct {
		dict types.Dict
		ref  types.IndirectRef
		last *item
	}
	var failure error
	add := func(dict types.Dict) *item {
		ref, err := file.IndRefForNewObject(dict)
		if err != nil {
			failure, ref = err, &types.IndirectRef{}
		}
		return &item{dict: dict, ref: *ref}
	}
	root := add(types.Dict{"Type": types.Name("Outlines")})
	for i, section := range sections {
		parent := root
		if section.Nested && root.last != nil {
			parent = root.last
		}
		title := types.NewHexLiteral([]byte(types.EncodeUTF16String(safe.Flat(section.Title))))
		next := add(types.Dict{"Title": title, "Parent": parent.ref, "Dest": destination(i)})
		if parent.last == nil {
			parent.dict["First"] = next.ref
		} else {
			parent.last.dict["Next"], next.dict["Prev"] = next.ref, parent.last.ref
		}
		// A negative count shows the item closed.
		count, _ := parent.dict["Count"].(types.Integer)
		parent.last, parent.dict["Last"], parent.dict["Count"] = next, next.ref, count+map[bool]types.Integer{true: 1, false: -1}[parent == root]
	}
	return root.ref, failure
}
