package reshape

import (
	"maps"
	"slices"

	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

func (r *reshaper) omit(e edit) {
	r.remove(e, "+cel:omit at "+report.Where(e.marker.Pos)+" takes it out")
}

// remove takes out the field that an edit is about, or the fields of an inlined struct.
func (r *reshaper) remove(e edit, why string) {
	fields, inlined := r.version.Fields(e.Target)
	if !inlined {
		fields = []*rule.Node{fieldAbove(e.Node)}
	}
	for _, field := range fields {
		if field.Parent == nil || schema.IsMetadata(field.Parent) || field.Parent.Parent == nil && schema.IsBuiltIn(field.Name) {
			r.refuse(e.marker, "%s cannot be taken out, because every object has it", field)
			return
		}
	}
	if inlined {
		r.removeInlined(e.Node, e.ActsAs)
	}
	for _, field := range slices.Clone(fields) {
		if slices.Contains(field.Parent.Fields, field) {
			r.removeField(field, why)
		}
	}
}

// fieldAbove returns the field that a node is, or is an item or value of. For the root it returns the root.
func fieldAbove(n *rule.Node) *rule.Node {
	for n.Parent != nil && !n.IsField() {
		n = n.Parent
	}
	return n
}

// removeInlined takes an inlined struct's declarations off the struct that holds it, with their rules.
func (r *reshaper) removeInlined(n *rule.Node, inlined *schema.Decl) {
	origin := r.version.Origin(n)
	first := slices.Index(origin.Decls, inlined)
	if first < 0 {
		return
	}
	// They end where the next field is inlined, unless that is one of their own.
	gone := []*schema.Decl{inlined}
	for _, decl := range origin.Decls[first+1:] {
		if decl.Owner != nil && !slices.Contains(gone, decl.Owner) {
			break
		}
		gone = append(gone, decl)
	}
	r.dropRules(n, func(stock schema.StockRule) bool { return slices.Contains(gone, stock.Decl) })
	origin.Decls = slices.Delete(origin.Decls, first, first+len(gone))
}

func (r *reshaper) dropRules(n *rule.Node, drop func(schema.StockRule) bool) (dropped bool) {
	kept := slices.DeleteFunc(r.version.StockRules(n), drop)
	dropped = len(kept) < len(n.Schema.XValidations)
	r.version.SetStockRules(n, kept)
	return dropped
}

func (r *reshaper) removeField(field *rule.Node, why string) {
	holder, isField := field.Parent, func(n *rule.Node) bool { return n == field }
	r.dropFromRules(field)
	setOptional(field)
	holder.Fields = slices.DeleteFunc(slices.Clone(holder.Fields), isField)
	holder.Schema.Properties = maps.Clone(holder.Schema.Properties)
	delete(holder.Schema.Properties, field.Name)
	if holder.Removed == nil {
		holder.Removed = map[string]string{}
	}
	holder.Removed[field.Name] = why

	origin := *r.version.Origin(holder)
	origin.Removed = append(origin.Removed, field)
	for decl, fields := range origin.Inlined {
		origin.Inlined[decl] = slices.DeleteFunc(slices.Clone(fields), isField)
	}
	r.version.SetOrigin(holder, &origin)
}

// dropFromRules takes a field out of the rules that controller-tools composed for its struct.
func (r *reshaper) dropFromRules(field *rule.Node) {
	var kept []schema.StockRule
	for _, stock := range r.version.StockRules(field.Parent) {
		others := slices.DeleteFunc(slices.Clone(stock.Source.Fields), func(name string) bool { return name == field.Name })
		switch {
		case len(others) == len(stock.Source.Fields):
		case len(others) == 0:
			continue
		default:
			stock.Source = new(*stock.Source)
			stock.Source.Fields, stock.ValidationRule = others, stock.Source.Compose(others)
		}
		kept = append(kept, stock)
	}
	r.version.SetStockRules(field.Parent, kept)
}

func setOptional(field *rule.Node) {
	holder := field.Parent.Schema
	isField := func(name string) bool { return name == field.Name }
	field.Required, holder.Required = false, slices.DeleteFunc(slices.Clone(holder.Required), isField)
}
