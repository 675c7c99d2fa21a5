/* Switching the lab's faults on and off within a run. */
#ifndef FSC_FAULTS_H
#define FSC_FAULTS_H

#include "lab/lab.h"
#include "subject.h"

/* All but the last is borrowed. */
typedef struct {
    lab *lab;
    viewer *viewer;
    subject *subject;
    journal *journal;
    bool unguarded;   /* also make each mistake on the bare driver */
    bool can_go_back; /* someone may switch a blow-up off again */
    rule_id chosen;   /* in the panel: the one last touched */
    bool remote;      /* keys come from browsers */
} fault_board;

const char *fault_blocker(const fault_board *b, rule_id fault);  /* why it cannot be made here, or NULL */
fsc_status fault_switch(fault_board *b, rule_id fault, bool on); /* a failure is in the journal */
void faults_clear(fault_board *b);

#endif
