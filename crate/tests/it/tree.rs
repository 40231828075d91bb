//! Controls and terminators, and the two steps that work on a whole tree: propagation and verification.

use expect_test::expect;
use spirv_throughline::ir::{Case, Kind, Module, Source, Target, Terminator, TypeId};

use crate::builder::{assert_operands, refusal};

type Outcome = Result<(), Box<dyn std::error::Error>>;

#[test]
fn a_control_has_results_and_lists_its_exits() -> Outcome {
    let mut module = Module::new();
    let function = module.add_function("f", &[], TypeId::U32);
    let (yes, one, two) = (module.bool(true), module.u32(1), module.u32(2));
    let mut b = module.build(function);
    assert_eq!(refusal(b.if_(one, &[])), "if takes bool, not u32");
    let choice = b.if_(yes, &[TypeId::U32, TypeId::BOOL])?;
    let instruction = b.control_instruction(choice.control);
    let &[number, truth] = b.results(instruction) else { unreachable!() };
    assert_eq!(refusal(b.ret(Some(truth))), "ret takes u32, not bool");
    let ret = b.ret(Some(number))?;
    assert_eq!(
        refusal(b.at_end(choice.on_true).exit(choice.control, &[one])),
        "exit_if takes 2 values, not 1"
    );
    assert_eq!(refusal(b.continue_(choice.control, &[])), "continue takes a loop, not this if");
    assert_eq!(
        refusal(b.fallthrough(choice.on_false, &[])),
        "fallthrough takes a case, not a false block"
    );
    let exits = [
        b.exit(choice.control, &[one, yes])?,
        b.at_end(choice.on_false).exit(choice.control, &[two, yes])?,
    ];

    assert_eq!(
        (module.source(truth), module.kind(exits[0])),
        (Source::Result(instruction, 1), Kind::Terminator(Terminator::Exit))
    );
    assert_eq!(
        module.exits(choice.control).iter().map(|&edge| module.origin(edge)).collect::<Vec<_>>(),
        exits
    );
    assert_eq!(
        module.uses(two).map(|argument| module.user(argument)).collect::<Vec<_>>(),
        [exits[1]]
    );
    assert_operands(&module, instruction, &[yes]);
    assert_operands(&module, ret, &[number]);
    assert_eq!(module.verify(), []);
    Ok(())
}

#[test]
fn every_control_and_terminator_can_be_built_and_values_find_their_way() -> Outcome {
    let mut module = Module::new();
    let function = module.add_function("f", &[], TypeId::U32);
    let (zero, one) = (module.u32(0), module.u32(1));
    let mut b = module.build(function);
    let (top, scope) = (b.current_block(), b.scope(&[]));
    let looped = b.at_end(scope.body).loop_(&[]);
    b.exit(scope.control, &[])?;
    let counter = b.add_receiver(Target::Block(looped.body), TypeId::U32);
    assert_eq!(b.source(counter), Source::BlockParameter(looped.body, 0));
    let initializer = b.initializer(looped);
    b.at_end(initializer).next_iteration(looped.control, &[zero])?;

    let default = Case { is_default: true, arguments: &[zero], ..Case::default() };
    let cases = [
        default,
        Case { selectors: &[one], ..Case::default() },
        Case { selectors: &[zero], ..Case::default() },
    ];
    assert_eq!(
        refusal(b.at_end(looped.body).switch(counter, &cases[1..], &[])),
        "switch takes one default case, not 0"
    );
    let switch = b.switch(counter, &cases, &[])?;
    b.continue_(looped.control, &[])?;
    let step = b.receivers(Target::Block(switch.cases[0]))[0];
    let next = b.at_end(switch.cases[0]).add(counter, step)?;
    b.exit(switch.control, &[])?;
    b.at_end(switch.cases[1]).fallthrough(switch.cases[0], &[one])?;
    b.at_end(switch.cases[2]).terminate_invocation();
    let done = b.at_end(looped.continuing).greater_than(next, one)?;
    assert_eq!(
        refusal(b.break_if(looped.control, done, &[], &[])),
        "the next iteration of this break_if takes 1 value, not 0"
    );
    b.break_if(looped.control, done, &[next], &[])?;
    b.at_end(top).ret(Some(next))?;

    assert_eq!(module.verify().len(), 3, "`next` is hidden from each of its uses");
    module.propagate()?;
    assert_eq!(module.verify(), []);
    expect![[r#"
        %f = func():u32 {
          $B1: {
            %2:u32 = scope [b: $B2] {  # scope_1
              $B2: {  # body
                %3:u32 = loop [i: $B3, b: $B4, c: $B5] {  # loop_1
                  $B3: {  # initializer
                    next_iteration 0u  # -> $B4
                  }
                  $B4 (%4:u32): {  # body
                    %5:u32 = switch %4 [c: (default, $B6 [ 0u ]), c: (1u, $B7), c: (0u, $B8)] {  # switch_1
                      $B6 (%6:u32): {  # case
                        %7:u32 = add %4, %6
                        exit_switch %7  # switch_1
                      }
                      $B7: {  # case
                        fallthrough 1u  # -> $B6
                      }
                      $B8: {  # case
                        terminate_invocation
                      }
                    }
                    continue %5  # -> $B5
                  }
                  $B5 (%8:u32): {  # continuing
                    %9:bool = gt %8, 1u
                    break_if %9 next_iteration: [ %8 ] exit_loop: [ %8 ]  # -> [t: exit_loop loop_1, f: $B4]
                  }
                }
                exit_scope %3  # scope_1
              }
            }
            ret %2
          }
        }
    "#]].assert_eq(&module.to_string());
    Ok(())
}

#[test]
fn the_verifier_gathers_every_error() -> Outcome {
    let mut module = Module::new();
    let function = module.add_function("f", &[], TypeId::VOID);
    let (yes, one) = (module.bool(true), module.u32(1));
    let mut b = module.build(function);
    let (choice, looped) = (b.if_(yes, &[TypeId::U32])?, b.loop_(&[]));
    b.exit(looped.control, &[])?;
    let hidden = b.at_end(choice.on_true).let_(one);
    let exit = b.exit(choice.control, &[one])?;
    b.discard();
    b.at_end(choice.on_false).let_(hidden);
    b.at_end(looped.body).next_iteration(looped.control, &[])?;
    b.at_end(looped.continuing).continue_(looped.control, &[])?;
    b.add_receiver(Target::Block(looped.body), TypeId::U32);
    let argument = b.arguments(b.edges(exit)[0])[0];
    b.set_operand(argument, yes);

    let errors: Vec<_> = module.verify().iter().map(|error| format!("{error}\n")).collect();
    expect![[r#"
        the block does not end in a terminator
        a terminator is not last in its block
        bool is passed where u32 is taken
        the block does not end in a terminator
        operand 0 is not visible here
        nothing gives the block's parameters their first arguments
        a next_iteration stands in its loop's body
        0 values are passed where 1 are taken
        a continue stands outside its loop's body
        it names a control that does not enclose it
    "#]]
    .assert_eq(&errors.concat());
    Ok(())
}
