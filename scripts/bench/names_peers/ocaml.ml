(* Prints the definitions that OCaml's own parser finds. *)
open Parsetree

let definitions path =
  let report ?(counts = true) (name : string Location.loc) =
    Printf.printf "%s\t%d\t%s\t%d\n" path name.loc.loc_start.pos_lnum name.txt (Bool.to_int counts) in
  let rec is_function value = match value.pexp_desc with
    | Pexp_fun _ | Pexp_function _ | Pexp_newtype _ -> true
    | Pexp_constraint (inner, _) -> is_function inner
    | _ -> false in
  let rec variable pattern = match pattern.ppat_desc with
    | Ppat_var name -> Some name
    | Ppat_constraint (inner, _) -> variable inner
    | _ -> None in
  let default = Ast_iterator.default_iterator in
  { default with
    expr = (fun _ _ -> ());
    attribute = (fun _ _ -> ());
    with_constraint = (fun _ _ -> ());
    value_binding = (fun _ it -> Option.iter (report ~counts:(is_function it.pvb_expr)) (variable it.pvb_pat));
    value_description = (fun _ it -> report it.pval_name);
    type_declaration = (fun _ it -> report it.ptype_name);
    type_exception = (fun _ it -> report it.ptyexn_constructor.pext_name);
    class_declaration = (fun self it -> report it.pci_name; default.class_declaration self it);
    class_type_declaration = (fun self it -> report it.pci_name; default.class_type_declaration self it);
    class_field = (fun _ it -> match it.pcf_desc with Pcf_method (name, _, _) -> report name | _ -> ());
    class_type_field = (fun _ it -> match it.pctf_desc with Pctf_method (name, _, _, _) -> report name | _ -> ());
    module_type_declaration = (fun self it -> report it.pmtd_name; default.module_type_declaration self it);
    module_binding = (fun self it ->
      let counts = match it.pmb_expr.pmod_desc with Pmod_ident _ -> false | _ -> true in
      Option.iter (fun txt -> report ~counts { it.pmb_name with txt }) it.pmb_name.txt;
      default.module_binding self it) }

let () =
  Array.sub Sys.argv 1 (Array.length Sys.argv - 1) |> Array.iter (fun path ->
    let channel = open_in path and visitor = definitions path in
    (try visitor.structure visitor (Parse.implementation (Lexing.from_channel channel))
     with Syntaxerr.Error _ | Lexer.Error _ -> Printf.printf "%s\t0\t-\t0\n" path);
    close_in channel)
